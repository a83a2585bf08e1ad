import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.sheets import as_written, csv_lines


@given(st.text("=+-@'\",; \t\r\nA1", max_size=8))
def test_no_cell_is_a_formula_with_any_separator_and_the_text_comes_back(text):
    sheet = "".join(csv_lines([{"id": "x", "plate": text, "lat": 1}])).removeprefix("\ufeff")
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(sheet, ""), delimiter=separator) for cell in row]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    [row] = csv.DictReader(io.StringIO(sheet, ""))
    assert as_written(row["plate"]) == text


def test_negative_numbers_stay_numbers():
    assert "".join(csv_lines([{"lat": -33.9, "plate": "-1", "color": None}])).endswith("-33.9,'-1,\r\n")
