"""The verdicts in a store, as examples for the appearance model."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.feedback import standing
from roadmesh.reid.training import vehicles
from roadmesh.store import Store
from roadmesh.store.feedback import view
from roadmesh.store.shelves import Place

MOST_PICTURES = 20_000
_SURE = 0.9
_HELD_OUT, _TRAINING = b"held out", b"training"


class Examples(NamedTuple):
    sightings: list[Sighting]
    pictures: list[bytes]
    confirmed: list[tuple[int, int]]
    rejected: list[tuple[int, int]]
    held_out: list[bool | None]


def collect(store: Store, config: Config, admits: Callable[[Sighting], bool]) -> Examples:
    """The newest judged sightings with a picture. A sure plate or a track joins them as a verdict does."""
    said = standing.gather(store, config, admits)
    pairs = list(standing.pairs(said))
    judged = [said[id].sighting for id in {id for pair in pairs for id in pair[:2]}]
    newest = sorted(judged, key=lambda one: (one.time_ms, one.id))[-MOST_PICTURES:]
    pictures = {one.id: jpeg for one in newest if (jpeg := view(store, one.id))}
    sightings, row = [said[id].sighting for id in pictures], {id: n for n, id in enumerate(pictures)}
    rows = [((row[a], row[b]), same) for a, b, same in pairs if a in row and b in row]
    keys = [plate_key(one.plate or "") for one in sightings]
    sure = [key if (one.confidence or 0) >= _SURE else "" for one, key in zip(sightings, keys, strict=True)]
    confirmed = [pair for pair, same in rows if same]
    confirmed += [*_sharing(sure), *_sharing([one.track for one in sightings])]
    # Even a doubtful plate keeps its sightings on one side. It also names the side after they have expired.
    groups = vehicles.joined(len(sightings), [*confirmed, *_sharing(keys)])
    names = [f"0{key}" if key else f"1{one.id}" for one, key in zip(sightings, keys, strict=True)]
    noted = store.shelves.get_many(map(_place, sightings))
    earlier = [noted[place] == _HELD_OUT if place in noted else None for place in map(_place, sightings)]
    rejected = [pair for pair, same in rows if not same]
    held_out = vehicles.sides(groups, names, earlier)
    return Examples(sightings, list(pictures.values()), confirmed, rejected, held_out)


def fix_sides(store: Store, examples: Examples) -> None:
    """Before training, so that what is held out now stays so, whatever verdicts follow."""
    sides = zip(examples.sightings, examples.held_out, strict=True)
    notes = {_place(one): _HELD_OUT if side else _TRAINING for one, side in sides if side is not None}
    store.shelves.put_many(notes, store.retention_s)


def _sharing(values: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    first: dict[Hashable, int] = {}
    for row, value in enumerate(values):
        if value and first.setdefault(value, row) != row:
            yield first[value], row


def _place(sighting: Sighting) -> Place:
    key = digest(sighting.id)
    return f"feedback/sides/1/{key[0]}", key
