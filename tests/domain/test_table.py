import csv
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.domain.table import MAX_LINE_CHARS, MAX_TITLE_LINES, parse_number, read_table


def read(folder, content, **options):
    path = Path(folder, "table.csv")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_table(path, {"plate": ["vehicle"], "lat": ["latitude"]}, {"color": []}, **options))


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("plate,lat\nA1,5\n", 2),
        ("\ufeffLatitude;note;PLATE\r\n5;x, y;A1", 2),
        ("plate\tlat\rA1\t5\r", 2),
        ('sep=,\n"Report, plate reads\n\n"plate", "lat",,\n,,,\n \n A1 , "5",,\n\n', 7),
        ("vehicle,plate,lat\nvan,A1,5\nvehicle,plate,lat\n", 2),
    ],
)
def test_saved_forms_give_the_same_row_and_its_true_line(tmp_path, content, line):
    assert read(tmp_path, content) == [(line, {"plate": "A1", "lat": "5"})]


def test_short_row_has_empty_cells_and_quoted_breaks_count_as_lines(tmp_path):
    assert read(tmp_path, 'plate,lat,color\n"A\n1",5,red\nB2\n') == [
        (2, {"plate": "A\n1", "lat": "5", "color": "red"}),
        (4, {"plate": "B2", "lat": "", "color": ""}),
    ]


def test_rows_that_do_not_fit_are_rejected_and_the_rest_are_read(tmp_path):
    rejected = []
    rows = read(tmp_path, 'plate,lat\nA1,5,5\n"B"2,6\nC3,7\n', reject=lambda line, _: rejected.append(line))
    assert (rejected, rows) == ([2, 3], [(4, {"plate": "C3", "lat": "7"})])


REFUSED = {
    "the file is empty": "\n \n",
    "no column for lat": "plate,lon\nA1,5\n",
    "no column for plate, lat": "title\n" * (MAX_TITLE_LINES + 1) + "plate,lat\n",
    "two columns for lat": "plate,lat,LAT\nA1,5,6\n",
    "line 2: 3 cells under 2 headings": "plate,lat\nA1,5,5\n",
    "line 2: a quotation mark is not closed": 'plate,lat\n"A1,5\nB2,6\n',
    "not UTF-8": "plate,lat\nA1,5\n".encode("utf-16"),
    "a line may have at most": "x" * (MAX_LINE_CHARS + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusal_names_the_file_and_the_cause(tmp_path, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read(tmp_path, REFUSED[cause])


cells = st.text('ab1,;\t"\n é', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), max_size=4), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_saves_is_read_back(rows, separator):
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "t.csv").open("w", newline="", encoding="utf-8") as file,
    ):
        csv.writer(file, delimiter=separator).writerows([("plate", "lat"), *rows])
        file.flush()
        found = read_table(Path(file.name), {"plate": [], "lat": []}, {})
        assert [(row["plate"], row["lat"]) for _, row in found] == rows


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_are_read_exactly_with_a_point_or_a_comma(number):
    assert parse_number(repr(number)) == parse_number(f" {number!r} ".replace(".", ",")) == number


@pytest.mark.parametrize("text", ["", "nan", "-inf", "1e999", "1_0", "1,234.5", "1.2.3", "0x10"])
def test_what_is_not_a_finite_number_is_refused(text):
    with pytest.raises(InputError, match="not a number"):
        parse_number(text)
