import json
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError
from roadmesh.domain.outlines import parse_outline

points = st.tuples(st.integers(-6, 6), st.integers(-6, 6))


def side_of(a, b, point):
    return Fraction(b[0] - a[0]) * (point[1] - a[1]) - Fraction(b[1] - a[1]) * (point[0] - a[0])


@given(st.tuples(points, points, points), points, st.sampled_from([0, 177, 180, -180]))
def test_triangle_holds_what_exact_arithmetic_says_also_across_the_meridian(corners, point, centre):
    def placed(point):
        lon = point[1] + centre
        return point[0], lon - 360 if lon > 180 else lon + 360 if lon < -180 else lon

    a, b, c = corners
    assume(side_of(a, b, c) and abs(placed(point)[1]) != 180)
    sides = [side_of(a, b, point), side_of(b, c, point), side_of(c, a, point)]
    area = Area.inside([placed(corner) for corner in corners])
    assert area.holds(*placed(point)) == (min(sides) >= 0 or max(sides) <= 0)


def test_polygon_across_the_meridian_holds_both_of_its_names():
    area = Area.inside([(-1, 179), (-1, -179), (1, -179), (1, 179)])
    assert (area.west, area.east) == (179, -179)
    assert [area.holds(0, lon) for lon in (180, -180, 0, 178.9)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,0 1,1", "needs 3 to 1,000 corners"),
        ("0,0 1,1 0,1 1,0", "sides cross"),
        ("0,0 1,1 2,2", "no area"),
        ("0,0 91,0 0,1", "latitude 91"),
        ("0,0 nan,0 0,1", "latitude nan"),
        ("80,0 80,120 80,-120", "round a pole"),
        ("0,0 1 0,1", "not LAT,LON"),
        ("absent.geojson", "No such file"),
    ],
)
def test_impossible_polygon_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_outline(text)


def test_geojson_is_read_longitude_first_and_holes_are_refused(tmp_path):
    ring = [[10, 50, 0], [11, 50, 0], [11, 51, 0], [10, 50, 0]]
    file = tmp_path / "district.geojson"

    def read(*rings):
        feature = {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": rings}}
        file.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}), "utf-8-sig")
        return parse_outline(str(file))

    assert read(ring) == parse_outline("50, 10; 50, 11; 51, 11")
    with pytest.raises(InputError, match="no holes"):
        read(ring, ring)
    with pytest.raises(InputError, match="not GeoJSON"):
        read([["a"]])
