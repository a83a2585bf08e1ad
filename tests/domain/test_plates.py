import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.plates import plate_key


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("ab-12 cd", "AB12CD"),
        ("OIL oi", "01L01"),
        ("京A·１２３", "京A123"),
        ("tu\u0308 5", "TÜ5"),
        ("ж7", "Ж7"),
        (" -_", ""),
    ],
)
def test_key_keeps_letters_and_digits_of_any_script(text, key):
    assert plate_key(text) == key


@given(st.text("abioIO019äЖ京"), st.sampled_from(["", " ", "-", "·"]))
def test_case_and_separators_do_not_change_the_key(text, separator):
    assert plate_key(separator.join(text.lower())) == plate_key(text) == plate_key(plate_key(text))
    assert len(plate_key(text)) == len(text)
