"""Random sightings and queries across cameras, and what trying every combination makes of them."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

from roadmesh.config import Config
from roadmesh.domain.labels import TYPE_OF_LABEL
from roadmesh.domain.patterns import is_near
from roadmesh.store.search import Search
from roadmesh.v1.records_pb2 import SightingRecord
from roadmesh.watch.engine.network import Network
from roadmesh.watch.history.trial import try_query
from roadmesh.watch.language.parser import parse
from roadmesh.watch.language.tree import Clock
from tests.stores import sighting

START_MS = 1_772_366_400_000
PLATES = ("AB123", "AB124", "BA123", "AB12", "XY987", None)
CAMERAS = ("north", "south", "east")


def _both(name, holds):
    return lambda a, b: None not in (x := getattr(a, name), y := getattr(b, name)) and holds(x, y)


OWN = {
    "{}.camera = 'north'": lambda a: a.camera == "north",
    "{}.camera IN ('south', 'east')": lambda a: a.camera != "north",
    "{}.label = 'car'": lambda a: a.label == "car",
    "NOT {}.color = 'red'": lambda a: a.color == "white",
    "{}.plate LIKE 'AB%'": lambda a: (a.plate or "").startswith("AB"),
    "{}.plate IS NULL": lambda a: a.plate is None,
}
RELATIONS = {
    "{}.plate = {}.plate": _both("plate", str.__eq__),
    "{}.plate NEAR {}.plate": _both("plate", is_near),
    "{}.color = {}.color": _both("color", str.__eq__),
    "{}.camera = {}.camera": _both("camera", str.__eq__),
    "{}.camera != {}.camera": _both("camera", str.__ne__),
    "({0}.plate = {1}.plate OR {0}.label != {1}.label)": lambda a, b: (
        _both("plate", str.__eq__)(a, b) or a.label != b.label
    ),
}


@dataclass
class Asked:
    text: str
    variables: int
    order: list
    window_ms: int
    terms: list

    def matches(self, sightings):
        """Each as its objects' tracks."""
        found = set()
        for chosen in permutations(sightings, self.variables):
            times, tracks = [one.time_ms for one in chosen], tuple(one.track for one in chosen)
            if (
                max(times) - min(times) < self.window_ms
                and len(set(tracks)) == self.variables
                and all(times[a] < times[b] for a, b in pairwise(self.order))
                and all(holds(*(chosen[n] for n in variables)) for holds, variables in self.terms)
            ):
                found.add(tracks)
        return found


def draw_query(draw):
    variables, window_s = draw.choice((1, 2, 2, 2, 3, 3, 4)), draw.choice((1, 3, 5, 8))
    names = [f"Object[{n + 1}]" for n in range(variables)]
    order = draw.sample(range(variables), variables) if variables > 1 and draw.random() < 0.6 else []
    drawn = [(draw.choice(list(OWN)), [n]) for n in range(variables) if draw.random() < 0.4]
    for _ in range(draw.randint(variables // 2, variables) if variables > 1 else 0):
        drawn.append((draw.choice(list(RELATIONS)), draw.sample(range(variables), 2)))
    head = f"SEQ({', '.join(names[n] for n in order)})" if order else ", ".join(names)
    where = " AND ".join(text.format(*(names[n] for n in read)) for text, read in drawn)
    text = f"SELECT {head} FROM Sightings {where and 'WHERE'} {where} WITHIN_TIME_WINDOW {window_s} seconds"
    terms = [((OWN | RELATIONS)[text], read) for text, read in drawn]
    return Asked(text, variables, order, window_s * 1000, terms)


def draw_sightings(draw, count=10):
    """Times fall on the ends of windows, and just inside them. A few continue an earlier track."""
    sightings = []
    for n in range(count):
        fields = {
            "time_ms": START_MS + draw.randrange(16) * 1000 + draw.choice((0, 0, 0, 1, -1)),
            "plate": draw.choice(PLATES),
            "camera": draw.choice(CAMERAS),
            "label": draw.choice(("car", "truck")),
            "color": draw.choice(("red", "white", None)),
        }
        if sightings and draw.random() < 0.15:
            times = dict.fromkeys(("time_ms", "last_seen_ms"), fields["time_ms"])
            sightings.append(replace(draw.choice(sightings), id=f"s{n}", mobile=True, **times))
        else:
            sightings.append(sighting(f"s{n}", **fields))
    return sightings


def draw_case(seed, queries=5):
    """Its keys are its own, so that cases can share a store."""
    draw = random.Random(seed)
    sightings = [replace(one, id=f"{seed}-{one.id}") for one in draw_sightings(draw)]
    return draw, sightings, {f"{seed}-q{n}": draw_query(draw) for n in range(queries)}


def revision(one, state="FINAL", **changes):
    one = replace(one, **changes)
    return SightingRecord(
        id=one.id,
        revision=one.revision,
        state=f"STATE_{state}",
        track=one.track,
        plate=one.plate,
        confidence=one.confidence,
        first_seen_ms=one.time_ms,
        last_seen_ms=one.last_seen_ms,
        position={"lat": one.lat, "lon": one.lon},
        type=TYPE_OF_LABEL[one.label or "car"],
        color=one.color,
        origin={"recording": one.recording},
    )


def network_of(texts):
    return Network({key: parse(text) for key, text in texts.items()}, Clock.of_camera(5))


def tried(store, text, search=None, lists=None):
    """The matches and the summary."""
    responses = list(try_query(store, Config(), parse(text), search or Search(), lists))
    return [match for response in responses for match in response.matches], responses[-1].summary


def tracks_in(matches):
    return Counter(tuple(one.id for one in match.objects) for match in matches)
