"""The sightings that an amendment, a hold or an erasure is about."""

from collections.abc import Iterator

from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store
from roadmesh.store.planner import by_bucket, plan
from roadmesh.store.search import Search

_MAX_PLATE_CHARS = 256


def key_of(plate: str) -> str:
    if len(plate) > _MAX_PLATE_CHARS:
        raise InputError(f"a plate may have at most {_MAX_PLATE_CHARS} characters")
    if "*" in plate or "?" in plate:
        raise InputError("give one whole plate, with no * or ?")
    if not (key := plate_key(plate)):
        raise InputError("a plate needs a letter or a digit")
    return key


def matching(store: Store, search: Search, key: str = "", recording: str | None = None) -> Iterator[Sighting]:
    """Oldest first."""
    if key:
        yield from (one for one in store.of_plate(key, search) if recording in (None, one.recording))
    elif recording:
        yield from filter(search.admits, store.of_recordings([recording]))
    else:
        for bucket, spans in by_bucket(plan(store, search)):
            yield from store.in_bucket(bucket, spans, search)
