import math
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.area import WORLD, Area, parse_area
from roadmesh.domain.errors import InputError
from roadmesh.domain.grid import Grid, parse_grid


@pytest.mark.parametrize(
    "text", ["", "1,2,3", "1,2,3,4,5", "a,b,c,d", "5,0,4,1", "0,0,91,1", "0,-181,1,1", "nan,0,1,1"]
)
def test_impossible_area_is_refused(text):
    with pytest.raises(InputError):
        parse_area(text)


@pytest.mark.parametrize(
    "text", ["3", "0x3", "-1x3", "2.5x3", "1001x1000", "1x10001", "9" * 5000 + "x1"], ids=len
)
def test_impossible_or_oversized_grid_is_refused(text):
    with pytest.raises(InputError):
        parse_grid(text, WORLD)


@given(st.integers(-8000, 8000), st.integers(1, 99), st.integers(2, 10), st.integers(2, 7))
def test_typed_border_belongs_to_the_north_and_east(start, step, cells, decimals):
    borders = [float(Decimal(start + i * step).scaleb(-decimals)) for i in range(cells + 1)]
    grid = Grid(Area(borders[0], borders[0], borders[-1], borders[-1]), cells, cells)
    for i, border in enumerate(borders[1:-1], 1):
        short = math.nextafter(border, -math.inf)
        assert (grid.cell_of(border, short), grid.cell_of(short, border)) == ((i, i - 1), (i - 1, i))
    assert grid.cell_of(borders[0], borders[-1]) == (0, cells - 1)


def test_decimal_just_short_of_a_third_is_south_of_the_border():
    assert Grid(Area(0, 0, 1, 1), 3, 3).cell_of(0.3333333333333333, 0.33333333333333337) == (0, 1)


def test_columns_run_east_across_the_180th_meridian():
    grid = Grid(Area(0, 179.8, 1, -179.7), 1, 5)
    lons = [179.8, 179.9, 180, -180, -179.9, -179.8, -179.7]
    assert [grid.cell_of(0, lon)[1] for lon in lons] == [0, 1, 2, 2, 3, 4, 4]
    assert grid.area_of(0, 3) == Area(0, -179.9, 1, -179.8)
