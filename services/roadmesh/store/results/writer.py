"""Adds to one output. Chunks and state are written first, and count once the head is swapped to name them."""

import secrets
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import now_ms
from roadmesh.store.results.censoring import Censor
from roadmesh.store.results.filing import CHUNK_BYTES, CHUNK_ITEMS, DisplacedError, Folder, packed
from roadmesh.store.rules import Rules, check_not_removed
from roadmesh.store.shelves import Place, Shelves
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.stored_results_pb2 import StoredChunk, StoredOutput, StoredState

Keyed = tuple[str, str, Any]
"""A record, after its type and key."""
_REASON_LETTERS = 300


class Writer:
    """Making one displaces any other. For one thread."""

    def __init__(
        self, shelves: Shelves, place: Place, old: bytes | None, head: StoredOutput, keep_s: float
    ) -> None:
        self._shelves, self._place, self._stored, self._keep_s = shelves, place, old, keep_s
        self._name, self._rules = secrets.token_hex(6), Rules(shelves).refresh()
        self.head = head
        if head.turns and head.turns[-1].first_chunk == head.chunks:
            del head.turns[-1]
        head.turns.add(first_chunk=head.chunks, writer=self._name)
        head.expires_ms = head.expires_ms or now_ms() + round(keep_s * 1000)
        self._check_recordings()
        self._swap(head)

    def snapshots(self) -> dict[str, bytes] | None:
        """Those of the last commit. None if they have been erased since."""
        if not self.head.state:
            return {}
        value = self._shelves.get(Folder(self._shelves, self.head).states, self.head.state)
        return None if value is None else snapshots_in(value)

    def commit(
        self,
        records: Iterable[Keyed],
        offsets: Mapping[str, int] = {},
        replay: Mapping[str, int] = {},
        snapshots: Mapping[str, bytes] = {},
        finished: bool = False,
        dead_letters: Sequence[str] = (),
    ) -> None:
        """All or nothing. `dead_letters` are their reasons."""
        head = StoredOutput()
        head.CopyFrom(self.head)
        head.commits, head.finished = head.commits + 1, finished
        head.expires_ms = now_ms() + round(self._keep_s * 1000)
        head.whole_until_ms = head.whole_until_ms or head.expires_ms
        head.dead_letters += len(dead_letters)
        head.first_dead_letter = head.first_dead_letter or next(iter(dead_letters), "")[:_REASON_LETTERS]
        for own, given in ((head.offsets, offsets), (head.replay, replay)):
            own.clear()
            own.update(given)
        folder, chunks = Folder(self._shelves, head), {}
        for chunk in _chunks(records, head.expires_ms):
            head.first_ms = head.first_ms if head.chunks else chunk.items[0].time_ms
            chunks[folder.place(head.chunks)] = chunk
            head.chunks, head.last_ms = head.chunks + 1, chunk.items[-1].time_ms
        # Two keys take turns, so that the committed state is never overwritten and none need be deleted.
        head.state = f"{self._name}.{head.commits % 2}" if any(snapshots.values()) and not finished else ""
        state = zlib.compress(StoredState(snapshots=snapshots).SerializeToString(), 1)
        states = {(folder.states, head.state): state} if head.state else {}
        earlier = self.head.state
        self._put(chunks, states)
        removed = Censor.of(self._rules, head).periods
        head.holed |= any(from_ms <= head.last_ms and head.first_ms < to_ms for from_ms, to_ms in removed)
        try:
            self._check_recordings()
            self._swap(head)
        except (DisplacedError, InputError):
            folder.delete([*chunks, *states])
            raise
        if finished:
            folder.drop_states()
        elif earlier and not earlier.startswith(self._name):
            folder.delete((folder.states, f"{earlier[:-1]}{slot}") for slot in (0, 1))

    def _put(self, chunks: Mapping[Place, StoredChunk], states: Mapping[Place, bytes]) -> None:
        """A rule is published before the shelves are searched: the search finds this, or it shows here."""
        version = -1
        while version != (version := self._rules.refresh().version):
            for chunk in chunks.values() if version else ():
                Censor.of(self._rules, self.head).apply(chunk)
            values = {place: packed(chunk) for place, chunk in chunks.items()}
            self._shelves.put_many({**values, **states}, self._keep_s)

    def _check_recordings(self) -> None:
        for recording in self.head.recordings:
            if self._rules.is_removed(recording):
                check_not_removed(self._shelves, recording)

    def _swap(self, head: StoredOutput) -> None:
        if not self._shelves.swap(*self._place, self._stored, new := head.SerializeToString()):
            raise DisplacedError("another worker has taken over this node's results, or they were removed")
        self._stored, self.head = new, head


def snapshots_in(state: bytes) -> dict[str, bytes]:
    return dict(StoredState.FromString(zlib.decompress(state)).snapshots)


def _chunks(records: Iterable[Keyed], expires_ms: int) -> Iterator[StoredChunk]:
    chunk, size = StoredChunk(expires_ms=expires_ms), 0
    for type, key, record in records:
        if (value := _kept(record)) is not None:
            chunk.items.add(type=type, key=key, time_ms=record.time_ms, value=value)
            size += len(value) + len(type) + len(key)
        if size >= CHUNK_BYTES or len(chunk.items) == CHUNK_ITEMS:
            yield chunk
            chunk, size = StoredChunk(expires_ms=expires_ms), 0
    if chunk.items:
        yield chunk


def _kept(record: Any) -> bytes | None:
    """No picture is kept, and of a sighting only its final revision."""
    left_out = ""
    if isinstance(record, pb.SightingRecord):
        is_signal = record.marker.kind in (pb.Marker.KIND_HEARTBEAT, pb.Marker.KIND_END_OF_STREAM)
        if not is_signal and record.state != pb.SightingRecord.STATE_FINAL:
            return None
        left_out = "crop"
    elif isinstance(record, pb.ObjectsRecord) and record.sightings:
        left_out = "sightings"
    if left_out:
        record = type(record).FromString(record.SerializeToString())
        record.ClearField(left_out)
    return bytes(record.SerializeToString())
