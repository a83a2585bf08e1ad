"""The streams that standing queries are measured on."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from loadtest.data import SHARED_DATA
from loadtest.reevaluation import Frame, every_frame
from roadmesh.domain.errors import InputError
from roadmesh.watch.engine.events import frames_of
from roadmesh.watch.observation import Observation, observe

MOST_IN_VIEW = 30
PLATES = 24**3 * 10**4
LABELS = {"car": 72, "van": 12, "person": 6, "motorcycle": 4, "bus": 2, "bicycle": 2, "truck": 2}
COLORS = {"white": 25, "black": 20, "gray": 25, "blue": 10, "red": 10, "green": 4, "yellow": 3, "teal": 3}
_FILES = {"kitti_0001": 10, "kitti_0020": 10, "songdo": 29.97}
_WIDTH, _WAVE_FRAMES, _UNREAD_FRAMES = 1920, 1000, 5


@dataclass(frozen=True)
class Stream:
    name: str
    fps: float
    frames: Callable[[], Iterable[Frame]]
    """Every one, the empty ones too. Each call gives the same."""
    rounds: int = 1
    """A short one is played several times, each time to a new engine."""


def plate(number: int) -> str:
    """Seven characters. Numbers below PLATES give different plates."""
    scrambled, letters = number * 7_368_787 % PLATES, "ABCDEFGHJKLMNPQRSTUVWXYZ"
    head, digits = divmod(scrambled, 10**4)
    return f"{letters[head // 576]}{letters[head // 24 % 24]}{letters[head % 24]}{digits:04d}"


def _drawn(draw: random.Random, shares: dict[str, int]) -> str:
    return draw.choices(list(shares), list(shares.values()))[0]


def recorded(rounds: int) -> list[Stream]:
    """The event files have no colour or plate, so each id is given one of each."""

    def dressed(row: Observation) -> Observation:
        text = plate(int(row.id))
        return row._replace(color=_drawn(random.Random(row.id), COLORS), plate=text, plate_text=text)

    streams = []
    for name, fps in _FILES.items():
        if not (path := SHARED_DATA / "events" / f"{name}_events.csv").exists():
            raise InputError(f"{path} is missing; set ROADMESH_TEST_DATA as docs/development.md describes")
        frames = [(frame, list(map(dressed, rows))) for frame, rows in every_frame(frames_of(path))]
        streams.append(Stream(name, fps, frames.copy, rounds))
    return streams


def generated(frames: int, fps: float) -> Stream:
    return Stream("generated", fps, lambda: _traffic(frames))


def _traffic(frames: int) -> Iterator[Frame]:
    """Waves of 2 to 30 objects, each crossing the picture in 20 to 200 frames. The detector misses 2%."""
    draw, numbers = random.Random(0), count()
    in_view: list[Iterator[Observation]] = []
    for frame in range(frames):
        wanted = round(2 + (MOST_IN_VIEW - 2) * abs(math.sin(math.pi * frame / _WAVE_FRAMES)))
        if len(in_view) < wanted:
            in_view.append(_crossing(draw, next(numbers), frame))
        seen = [(one, row) for one in in_view if (row := next(one, None))]
        in_view = [one for one, _ in seen]
        yield frame, [row for _, row in seen if draw.random() > 0.02]


def _crossing(draw: random.Random, number: int, first: int) -> Iterator[Observation]:
    """Its box and confidence change in every frame. Its colour and plate are unknown at first."""
    label, color, text = _drawn(draw, LABELS), _drawn(draw, COLORS), plate(number)
    stay, direction = draw.randint(20, 200), draw.choice(("left", "right"))
    size, top, sureness = draw.uniform(40, 240), draw.uniform(0, 800), draw.uniform(0.5, 0.95)
    for age in range(stay):
        left = _WIDTH * (age if direction == "right" else stay - age) / stay
        box = (left, top, left + size + draw.uniform(-3, 3), top + 0.6 * size + draw.uniform(-2, 2))
        confidence, is_read = sureness + draw.uniform(-0.05, 0.05), age >= _UNREAD_FRAMES
        yield observe(
            str(number),
            first + age,
            label,
            confidence,
            box,
            color=color if is_read else None,
            plate=text if is_read else None,
            direction=direction,
        )
