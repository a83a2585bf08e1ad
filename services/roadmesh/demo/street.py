"""Draws the empty street: sky, road, pavements, houses and trees."""

from functools import cache

import cv2
import numpy as np

from roadmesh.demo.lens import Lens, disc
from roadmesh.demo.town import LANE_M
from roadmesh.domain.boxes import Floats, Image

_TEXELS_PER_M = 24
_TILE_M, _HALF_WIDTH_M = 36, 16
_PLOT_M = 9
_HOUSE_LINE_M = 9.0
_PLOTS_IN_SIGHT = 16
_SIGHT_M = 260
_HAZE = np.array([226, 216, 208])
_WALLS = np.array([(92, 112, 165), (170, 196, 212), (196, 202, 204), (104, 130, 160), (150, 165, 180)])


class Street:
    """The street as one camera sees it, from anywhere along the road."""

    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        rays = lens.rays()
        reach_m = lens.eye[2] / np.maximum(-rays[..., 2], 1e-3)
        self._along_m = (reach_m * rays[..., 0] % _TILE_M).astype(np.float32)
        left_m = (lens.eye[1] + reach_m * rays[..., 1]).clip(1 - _HALF_WIDTH_M, _HALF_WIDTH_M - 1)
        self._rows = ((left_m + _HALF_WIDTH_M) * _TEXELS_PER_M).astype(np.float32)
        self._haze = (reach_m / _SIGHT_M).clip(0, 1).astype(np.float32)
        self._sky = (_HAZE + rays[..., 2:].clip(0, 0.4) * (40, -120, -300)).astype(np.uint8)

    def draw(self, along_m: float) -> Image:
        columns = (self._along_m + along_m % _TILE_M) * _TEXELS_PER_M
        ground = cv2.remap(_ground(), columns, self._rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        image: Image = cv2.blendLinear(self._sky, ground, self._haze, 1 - self._haze)
        here = int(along_m // _PLOT_M)
        ahead = 1 if self._lens.forward[0] > 0 else -1
        plots = [_plot(here + ahead * offset) for offset in range(_PLOTS_IN_SIGHT, -3, -1)]
        walls, wall_colors, leaves, leaf_colors = map(np.concatenate, zip(*plots, strict=True))
        for faces, colors in ((walls, wall_colors), (leaves, leaf_colors)):
            placed = faces - (along_m, 0, 0)
            haze = np.abs(placed[:, 0, :1]) / _SIGHT_M
            self._lens.fill(image, placed, colors * (1 - haze) + _HAZE * haze)
        return image


@cache
def _ground() -> Image:
    """One tile of the ground from above, with the road along its rows."""
    random = np.random.default_rng(0)
    rows, columns = 2 * _HALF_WIDTH_M * _TEXELS_PER_M, _TILE_M * _TEXELS_PER_M
    left, along = np.mgrid[:rows, :columns] / _TEXELS_PER_M
    out = np.abs(left - _HALF_WIDTH_M)
    ground = np.full((rows, columns, 3), (108.0, 106.0, 105.0))
    ground[(out < 0.07) & (along % 6 < 2.5) | (np.abs(out - LANE_M) < 0.06)] = 215
    ground[out > LANE_M + 0.3] = (178, 180, 182)
    ground[out > LANE_M + 0.5] = (146, 153, 160)
    ground[(out > LANE_M + 0.5) & ((along % 0.75 < 0.04) | (out % 0.75 < 0.04))] *= 0.85
    ground[out > LANE_M + 2.6] = (62, 118, 84)
    for size, strength in ((1, 0.035), (6, 0.02), (48, 0.03)):
        grain = random.normal(0, strength, (rows // size, columns // size))
        ground *= 1 + cv2.resize(grain, (columns, rows), interpolation=cv2.INTER_CUBIC)[..., None]
    return ground.clip(0, 255).astype(np.uint8)


@cache
def _plot(number: int) -> tuple[Floats, Floats, Floats, Floats]:
    """A house and a tree on each side: four-cornered faces, their colours, foliage and its colours."""
    random = np.random.default_rng(abs(number))
    start = number * _PLOT_M
    faces, colors, leaves, greens = [], [], [], []
    for side in (-1, 1):
        y, eaves = side * _HOUSE_LINE_M, random.uniform(5.5, 7.5)
        wall = random.choice(_WALLS) * (0.95 if side > 0 else 0.8)
        faces += [_upright(start, y, 0, _PLOT_M, eaves)]
        colors += [wall]
        for x in start + np.array([1.0, 3.8, 6.6]):
            for z in (0.9, 3.5):
                faces += [_upright(x, y, z, 1.4, 1.6), _upright(x + 0.12, y, z + 0.12, 1.16, 1.36)]
                colors += [np.full(3, 222), np.array([84, 72, 60]) * random.uniform(0.6, 1.3)]
        if random.random() < 0.6:
            x, y = start + random.uniform(2, 7), side * (_HOUSE_LINE_M - 1.8)
            faces += [np.array([(x, y - 0.12, 0), (x, y + 0.12, 0), (x, y + 0.08, 3), (x, y - 0.08, 3)])]
            colors += [np.array([48, 60, 74])]
            for clump in random.normal((x, y, 3.8), (0.6, 0.6, 0.7), (9, 3)):
                leaves += [disc(clump, (0, 0.6, 0), axis)[0] for axis in ((0, 0, 0.55), (0.6, 0, 0))]
                greens += [np.array([46, 100, 62]) * random.uniform(0.6, 1.25)] * 2
    return np.array(faces), np.array(colors), np.reshape(leaves, (-1, 20, 3)), np.reshape(greens, (-1, 3))


def _upright(x: float, y: float, z: float, length: float, height: float) -> Floats:
    return np.array([(x, y, z), (x + length, y, z), (x + length, y, z + height), (x, y, z + height)])
