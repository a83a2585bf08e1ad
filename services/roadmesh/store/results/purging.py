"""Applies a censor to what is already stored."""

from collections.abc import Iterator

from roadmesh.domain.times import now_ms
from roadmesh.store.results.censoring import Censor
from roadmesh.store.results.filing import Folder, packed, unpacked
from roadmesh.store.results.rows import OBJECTS, SIGHTINGS, record_of
from roadmesh.store.results.writer import snapshots_in


def sightings_of(folder: Folder, censor: Censor) -> Iterator[str]:
    """The ids of those that it names. A vehicle has its id in the frames before its plate is read."""
    if SIGHTINGS not in folder.head.types:
        return
    for _, chunk in folder.read(folder.chunk_at(None)):
        for item in chunk.items if chunk else ():
            if item.type == OBJECTS:
                yield from (
                    one.sighting
                    for one in record_of(item).objects
                    if one.plate and censor.names(one, item.time_ms)
                )
            elif censor.names(record := record_of(item), item.time_ms):
                yield record.id


def censor_chunks(folder: Folder, censor: Censor, first: int, dry_run: bool = False) -> int:
    """Each keeps its expiry."""
    total = 0
    for shelf, contents in folder.everything(first):
        for key, value in contents:
            total += (count := censor.apply(chunk := unpacked(value)))
            if count and not dry_run:
                folder.shelves.put(shelf, {key: packed(chunk)}, (chunk.expires_ms - now_ms()) / 1000)
    return total


def censor_states(folder: Folder, censor: Censor) -> None:
    """One that names the vehicle goes whole, since only its stage could take it apart."""
    for key, state in list(folder.shelves.scan(folder.states)):
        if any(censor.mentions(snapshot, 0) for snapshot in snapshots_in(state).values()):
            folder.shelves.delete(folder.states, [key])
