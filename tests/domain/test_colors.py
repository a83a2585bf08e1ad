import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.colors import COLORS, canonical_color


@pytest.mark.parametrize("color", COLORS)
def test_each_colour_names_itself_in_any_letter_case(color):
    assert {canonical_color(word) for word in (color, color.upper(), f" {color.title()} ")} == {color}


@pytest.mark.parametrize(
    ("word", "color"),
    [
        ("silver", "gray"),
        ("Grey", "gray"),
        ("navy", "blue"),
        ("navy blue", "blue"),
        ("maroon", "red"),
        ("gold", "yellow"),
        ("orange", "yellow"),
        ("dark blue", "blue"),
        ("DarkBlue", "blue"),
        ("light_grey", "gray"),
        ("off-white", "white"),
        ("silver metallic", "gray"),
        ("pearl black", "black"),
        ("black pearl", "black"),
        ("turquoise", "teal"),
    ],
)
def test_everyday_words_map_onto_the_nine(word, color):
    assert canonical_color(word) == color


@pytest.mark.parametrize("word", ["", "unknown", "dark", "not red", "black/white", "covered", "7"])
def test_text_that_names_no_single_colour_is_unknown(word):
    assert canonical_color(word) is None


@given(st.text())
def test_any_text_gives_one_of_the_nine_or_nothing(text):
    assert canonical_color(text) in (*COLORS, None)
