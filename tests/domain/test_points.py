import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.domain.points import find_point, parse_degrees

SPELLINGS = [
    *("({lat}, {lon})", "{lat},{lon}", "12 Main St\nSpringfield\n({lat}, {lon})"),
    *("POINT ({lon} {lat})", "SRID=4326;POINT Z({lon} {lat} 12)", "MULTIPOINT (({lon} {lat}))"),
    '{{"coordinates": [{lon}, {lat}], "type": "Point"}}',
]


@given(st.decimals(-90, 90, places=6), st.decimals(-180, 180, places=6), st.sampled_from(SPELLINGS))
def test_each_spelling_has_its_own_order(lat, lon, spelling):
    assert find_point(spelling.format(lat=lat, lon=lon)) == (float(lat), float(lon))


@pytest.mark.parametrize("text", ["", "5, 12", "Main St (West)", "POINT EMPTY", "MULTIPOINT (1 2, 3 4)"])
def test_other_text_is_no_point(text):
    assert find_point(text) is None


def test_point_on_a_local_grid_is_refused():
    with pytest.raises(InputError, match="out of range"):
        find_point("POINT (3114500.2 10070300.7)")


def test_degrees_may_name_their_hemisphere():
    assert [parse_degrees(text, "NS") for text in ("33.9° S", "-33,9", "33.9n")] == [-33.9, -33.9, 33.9]
    with pytest.raises(InputError, match="decimal degrees"):
        parse_degrees("33.9 W", "NS")
