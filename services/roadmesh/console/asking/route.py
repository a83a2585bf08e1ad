"""One plate's sightings on the map."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from roadmesh.console.asking.cards import Cards
from roadmesh.console.atlas import Feature, Line
from roadmesh.v1.query_pb2 import Sighting

MOST_DRAWN = 3000


def route(cards: Cards, found: Sequence[Sighting], doubted: Collection[str] = ()) -> Iterator[Feature]:
    """A place has one pin."""
    last = len(found) - 1
    drawn = [*range(0, last, -(-len(found) // MOST_DRAWN)), last]
    places: dict[tuple[float, float], list[int]] = {}
    for index in drawn:
        places.setdefault((found[index].lat, found[index].lon), []).append(index)
    yield cards.pin(found[0], "first", "A", "First" if last else "Only sighting")
    if last:
        yield cards.pin(found[last], "last", "B", "Last")
    between = []
    for indexes in places.values():
        flagged = [index for index in indexes if found[index].id in doubted]
        index = (flagged or indexes)[0]
        if indexes[0] != 0 and indexes[-1] != last:
            pin = cards.pin(found[index], *(("warn", "!") if flagged else ("stop", "")))
            again = ["Seen here at other times too: see the timeline"] if len(indexes) > 1 else []
            between.append(replace(pin, lines=[*pin.lines, *again]))
    yield from sorted(between, key=lambda pin: not pin.glyph)
    yield Line(through=[(found[index].lat, found[index].lon) for index in drawn], kind="route")
