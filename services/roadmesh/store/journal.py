"""Which sightings have changed, and when: for those that keep a copy of something in step with the store."""

import json
import secrets
from collections.abc import Iterable, Iterator

from roadmesh.domain.batches import chunks
from roadmesh.domain.times import now_ms
from roadmesh.store.shelves import Shelves

KEEP_S = 3 * 86_400
LATE_MS = 60_000
"""How far back a note can appear, from a writer that is slow or whose clock is."""

_SLOT_MS = 600_000
_IDS_PER_NOTE = 500


class Journal:
    """It holds only ids. Its keys are by the writers' clocks, so that writers never wait for one another."""

    def __init__(self, shelves: Shelves, name: str) -> None:
        self._shelves, self._name = shelves, name

    def note(self, sighting_ids: Iterable[str]) -> None:
        for ids in chunks(sighting_ids, _IDS_PER_NOTE):
            time_ms = now_ms()
            note = {f"{time_ms:015}-{secrets.token_hex(6)}": json.dumps(ids).encode()}
            self._shelves.put(f"{self._name}/{time_ms // _SLOT_MS}", note, KEEP_S)

    def between(self, from_ms: int, to_ms: int) -> Iterator[tuple[str, bytes]]:
        """Oldest first, without the end."""
        for slot in range(from_ms // _SLOT_MS, to_ms // _SLOT_MS + 1):
            yield from list(self._shelves.scan(f"{self._name}/{slot}", f"{from_ms:015}", f"{to_ms:015}"))


class Reader:
    """Gives each note once, also one that came late."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._done: set[str] = set()

    def news(self, from_ms: int, to_ms: int, ids_at_once: int) -> Iterator[tuple[int, set[str]]]:
        """Ids, with the time of their last note. They count as read once the next are asked for."""
        earliest = f"{from_ms - LATE_MS:015}"
        self._done = {key for key in self._done if key >= earliest}
        keys: list[str] = []
        ids: set[str] = set()
        for key, note in self._journal.between(from_ms - LATE_MS, to_ms):
            if len(ids) >= ids_at_once:
                yield _time_ms(keys[-1]), ids
                self._done.update(keys)
                keys, ids = [], set()
            if key not in self._done:
                keys.append(key)
                ids.update(json.loads(note))
        if keys:
            yield _time_ms(keys[-1]), ids
            self._done.update(keys)


def _time_ms(key: str) -> int:
    return int(key.partition("-")[0])
