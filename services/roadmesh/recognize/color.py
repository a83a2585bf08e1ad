"""A vehicle's colour, from its body paint."""

from collections.abc import Mapping

import cv2
import numpy as np

from roadmesh.domain.boxes import Box, Floats, Image
from roadmesh.recognize.crops import grid

MIN_SIDE_PX = 12
_GRID = 24
_DARKEST_WHITE = 50  # Where nothing but lamps is brighter than this, every paint looks black.
_LEAST_SCENE_COLOR = 4.0  # In grey levels. A bare car park in colour measures 7.
_LEAST_VOTES = 0.3
_LEAST_LEAD = 1.5
_LEAST_GRAY_LEAD = 2.5  # Any paint that is badly lit looks grey.

_HUES = ("red", "yellow", "green", "teal", "blue", "pink")
_HUE_ENDS_DEG = (18, 65, 160, 192, 258, 330)
# The saturation at which each hue counts. Glass is teal, every car mirrors a pale blue sky, and rust
# and dust are orange, so those ask for more.
_HUE_DEG, _LEAST_SATURATION = np.transpose(
    [(10, 0.19), (25, 0.4), (45, 0.24), (150, 0.19), (180, 0.29), (200, 0.29), (216, 0.15), (330, 0.19)]
)

_Y, _X = (np.mgrid[:_GRID, :_GRID].reshape(2, -1) + 0.5) / _GRID
# How likely each part of a box is to be paint: road fills its corners, lamps its sides, tyres its foot.
_BODY = np.exp(-(((_X - 0.5) / 0.42) ** 4) - ((_Y - 0.5) / 0.33) ** 4)
_BODY /= _BODY.sum()
_BELOW_WINDOWS = np.exp(-(((_X - 0.5) / 0.42) ** 4) - ((_Y - 0.6) / 0.22) ** 4)
_BELOW_WINDOWS /= _BELOW_WINDOWS.sum()
_MIDDLE = np.abs(_X - 0.5) < 0.2


def color_votes(frame: Image, box: Box) -> dict[str, float]:
    """The evidence of one view, at most 1 in all. Empty where the view says nothing of colour."""
    height, width = frame.shape[:2]
    left, top, right, bottom = np.clip(box, 0, (width, height, width, height))
    if frame.ndim == 2 or min(right - left, bottom - top) < MIN_SIDE_PX:
        return {}
    box = (left, top, right, bottom)
    body, scene = _sample(frame, box), _sample(frame, (0, 0, width, height))
    white = _quantile(scene.mean(axis=1), 0.95)
    if white < _DARKEST_WHITE or _is_monochrome(np.vstack([body, scene])):
        return {}
    # The light is judged from the road, which is grey. The scene bounds that, for a car on grass.
    overall = _cast(scene[_Y > 0.4])
    road = _road(frame, box)
    cast = _cast(road) if len(road) else overall
    cast = cast.clip(np.minimum(overall, 1) - 0.05, np.maximum(overall, 1) + 0.05).clip(0.78, 1.22)
    # A burnt-out pixel is white under any light.
    exposed = ((255 - body.min(axis=1, keepdims=True)) / 40).clip(0, 1)
    paint = body / cast**exposed

    # Some of the road's tint is its own, and taking it all away drains dark paint of its hue.
    votes = _hue_votes((body / cast ** (0.7 * exposed)).astype(np.float32), body)
    plain = max(0.0, 1 - sum(votes.values())) ** 1.5
    # The brightest things in view may be far from white, so they say only a little of the exposure.
    votes |= {name: plain * vote for name, vote in _shade_votes(paint, (white / 210) ** 0.3).items()}
    # A small or distant view is mostly blur and background.
    weight = min(1.0, float(min(right - left, bottom - top)) / 48)
    return {name: weight * vote for name, vote in votes.items() if vote > 0}


def decide_color(votes: Mapping[str, float]) -> str | None:
    """The colour of votes summed over a track's views. None where they are few or divided."""
    second, best = sorted([0.0, 0.0, *votes.values()])[-2:]
    if best < _LEAST_VOTES:
        return None
    color = max(votes, key=votes.__getitem__)
    return color if best >= second * (_LEAST_GRAY_LEAD if color == "gray" else _LEAST_LEAD) else None


def _hue_votes(paint: Floats, seen: Floats) -> dict[str, float]:
    """Windows, grille and tyres are grey on any car, so a hue on a third of the body is its paint."""
    hue = cv2.cvtColor(paint[None], cv2.COLOR_BGR2HSV)[0, :, 0]
    index = np.searchsorted(_HUE_ENDS_DEG, hue, side="right") % len(_HUES)
    peak = paint.max(axis=1)
    red, blue = index == _HUES.index("red"), index == _HUES.index("blue")
    # Allowing for the cast must not add colour: the shaded side of a car on a sunlit road would be blue.
    saturation = np.minimum(_saturation(paint), _saturation(seen) * np.where(blue, 0.7, 1))
    needed = np.interp(hue, _HUE_DEG, _LEAST_SATURATION)
    if np.any(red & (saturation > 0.45) & (peak > max(200, 2 * _quantile(peak, 0.5)))):
        needed[red] *= 2  # A brake lamp is lit, and glows on the paint around it.
    colored = _BODY * _ramp(saturation / needed, 0.75, 1.25)
    pale = saturation < np.where((hue > 300) & (hue < 343), 0.55, 0.33)
    index[red & pale & (peak > 190)] = _HUES.index("pink")
    votes = {}
    for number, name in enumerate(_HUES):
        mine = colored * (index == number)
        share = mine.sum()
        if name == "red":  # Tail lamps are at the sides, and paint is in the middle too.
            share = min(share, 1.5 * mine[_MIDDLE].sum() / _BODY[_MIDDLE].sum())
        votes[name] = float(_ramp(share, *((0.2, 0.4) if name == "blue" else (0.1, 0.26))))
    total = max(1.0, sum(votes.values()))
    return {name: vote / total for name, vote in votes.items()}


def _saturation(pixels: Floats) -> Floats:
    """The offset keeps the noise of dark pixels from counting as colour."""
    saturation: Floats = np.ptp(pixels, axis=1) / (pixels.max(axis=1) + 30)
    return saturation


def _shade_votes(paint: Floats, exposure: float) -> dict[str, float]:
    """From below the windows, which are bright on a black car and dark on a white one."""
    level = paint.mean(axis=1) / exposure
    order = level.argsort()
    dark, middle, bright = level[order[_BELOW_WINDOWS[order].cumsum().searchsorted((0.25, 0.5, 0.78))]]
    upper = _BELOW_WINDOWS * (level >= middle)
    lit = upper @ paint / upper.sum()
    # Bright paint with a tint is silver.
    whiteness = _ramp(bright, 150, 215) * _ramp(np.ptp(lit) / (lit.max() + 20), 0.13, 0.08)
    blackness = _ramp((dark * bright) ** 0.5, 78, 44) * (1 - whiteness)
    return {"white": float(whiteness), "black": float(blackness), "gray": float(1 - whiteness - blackness)}


def _is_monochrome(pixels: Floats) -> bool:
    """Whether brightness alone explains the colour of (N, 3) pixels, as in plain or tinted infrared."""
    # A burnt-out channel bends the tint.
    pixels = pixels[pixels.max(axis=1) <= max(200, _quantile(pixels.max(axis=1), 0.5))]
    level = pixels.mean(axis=1)
    chroma = pixels - level[:, None]
    curve = np.vander(level / 255, 5)
    unexplained = np.abs(chroma - curve @ np.linalg.lstsq(curve, chroma)[0]).max(axis=1)
    # Video keeps colour at half size, so a tint bleeds across edges, and the more the stronger it is.
    bleed = 0.4 * float(np.abs(chroma.mean(axis=0)).max())
    return _quantile(unexplained, 0.99) < _LEAST_SCENE_COLOR + bleed


def _cast(pixels: Floats) -> Floats:
    """(3,) the typical strength of each channel, where 1 is neutral."""
    lifted = pixels + 8
    cast: Floats = np.sort(lifted / lifted.mean(axis=1, keepdims=True), axis=0)[len(pixels) // 2]
    return cast


def _road(frame: Image, box: Box) -> Floats:
    """(N, 3) pixels beside the wheels and in front of them."""
    height, width = frame.shape[:2]
    left, top, right, bottom = box
    wide, tall = right - left, bottom - top
    x0, x1 = max(left - wide / 2, 0), min(right + wide / 2, width)
    y0, y1 = bottom - tall / 4, min(bottom + tall / 2, height)
    x, y = x0 + _X * (x1 - x0), y0 + _Y * (y1 - y0)
    road: Floats = _sample(frame, (x0, y0, x1, y1))[(x < left) | (x > right) | (y > bottom)]
    return road


def _sample(frame: Image, box: Box) -> Floats:
    """(_GRID², 3) BGR. It reads the same number of pixels from a box of any size."""
    picked = grid(frame, box, 2 * _GRID)
    return cv2.resize(picked, (_GRID,) * 2, interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(np.float64)


def _quantile(values: Floats, share: float) -> float:
    """np.quantile spends a third of a view's time on its own checks."""
    return float(np.sort(values)[int(share * len(values))])


def _ramp(value: Floats | float, zero_at: float, one_at: float) -> Floats:
    ramp: Floats = np.minimum(np.maximum((value - zero_at) / (one_at - zero_at), 0), 1)
    return ramp
