"""When the crops in shared storage expire.

Cassandra tells nobody of a row's end, and a bucket is slow to list.
Notes lie on shelves by their ten minutes, spread so that none has 100,000 keys to delete.
"""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping

from roadmesh.domain.batches import chunks
from roadmesh.domain.times import now_ms
from roadmesh.store.shelves import Shelves

_SLOTS = "crops/1/due"
_SLOT_MS = 600_000
_SHARDS = 32
_IDS_PER_NOTE, _NOTES_AT_ONCE = 500, 200


def note(shelves: Shelves, expiries_ms: Mapping[str, int]) -> None:
    """By sighting id."""
    ids, earliest_ms = defaultdict(list), now_ms() + 1
    for id, expires_ms in expiries_ms.items():
        ids[max(expires_ms, earliest_ms)].append(id)
    rows = {}
    for due_ms, own in ids.items():
        slot = _key(due_ms // _SLOT_MS)
        rows[_SLOTS, slot] = b"1"
        for some in chunks(own, _IDS_PER_NOTE):
            shelf = _shelf(slot, secrets.randbelow(_SHARDS))
            rows[shelf, f"{_key(due_ms)}-{secrets.token_hex(6)}"] = json.dumps(some).encode()
    if rows:
        shelves.put_many(rows)


def any_noted(shelves: Shelves) -> bool:
    """If not, the storage holds no crop of this store's."""
    return bool(list(shelves.scan(_SLOTS, reverse=True, limit=1)))


def due(shelves: Shelves) -> Iterator[list[str]]:
    """Sighting ids whose time has come. Asking for the next batch strikes off the last."""
    until_ms = now_ms()
    for slot, _ in list(shelves.scan(_SLOTS, last=_key(until_ms // _SLOT_MS))):
        for shelf in (_shelf(slot, shard) for shard in range(_SHARDS)):
            for notes in chunks(list(shelves.scan(shelf, last=_key(until_ms + 1))), _NOTES_AT_ONCE):
                yield [id for _, ids in notes for id in json.loads(ids)]
                shelves.delete(shelf, [key for key, _ in notes])
        if int(slot) < until_ms // _SLOT_MS - 1:  # A writer with a slow clock may still add to the last.
            shelves.delete(_SLOTS, [slot])


def _shelf(slot: str, shard: int) -> str:
    return f"{_SLOTS}/{slot}/{shard}"


def _key(number: int) -> str:
    return f"{number:015}"
