"""A street that runs across the picture. Positions are those of a vehicle's foot, in pixels."""

from collections import Counter

from roadmesh.domain.period import ALWAYS
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.rules import Rules
from roadmesh.watch.road.counts import Counts
from roadmesh.watch.road.files import from_values
from roadmesh.watch.road.layouts import Layouts
from tests.watch.rig import Film, car

NOON_MS = 1_772_452_800_000
"""Monday 2 March 2026."""
LINE = {"name": "Gate", "points": [[0.5, 0.9], [0.5, 0.4]]}
"""At x = 640. It points up, so its left is the picture's."""
ZONE = {"name": "High Street", "corners": [[0.1, 0.5], [0.9, 0.5], [0.9, 0.9], [0.1, 0.9]]}
ONE_WAY = ZONE | {"flow": [[0.2, 0.7], [0.8, 0.7]]}
NO_STOPPING = ZONE | {"stopped_after_s": 5}
EAST, WEST = range(210, 1100, 60), range(1050, 200, -60)


def at(x, y=500, id="a", **fields):
    return car(id, (x - 60, y - 80, 120, 80), **fields)


def drive(film, xs, **fields):
    for x in xs:
        film.show(at(x, **fields))
    return film


def layout(lines=(), zones=(), **options):
    return from_values({"lines": lines, "zones": zones, **options})


class Street:
    def __init__(self, config, store):
        self.config, self.store = config, store

    def draw(self, **shapes):
        Layouts(self.store.shelves).set("gate", layout(**shapes))
        return self

    def film(self, start_ms=NOON_MS, **options):
        return Film(self.config, start_ms=start_ms, **options)

    def passages(self):
        return list(Counts(self.store, "gate").within(ALWAYS, (), Rules(self.store.shelves).refresh()))

    def counts(self):
        """From left to right, and from right to left."""
        ways = Counter(one.rightwards for one in self.passages() for _ in one.times_ms)
        return ways[True], ways[False]

    def alerts(self):
        return list(AlertLog(self.store).newest_first())[::-1]

    def summaries(self):
        return [alert.summary for alert in self.alerts()]
