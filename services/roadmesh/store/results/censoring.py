"""Takes erased vehicles and removed periods out of records. Markers stay, or a stream would have gaps."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from roadmesh.domain.plates import plate_key
from roadmesh.store.results.clocks import as_taken_in
from roadmesh.store.results.rows import ANONYMOUS, record_of
from roadmesh.store.rules import Rules
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.stored_results_pb2 import StoredChunk, StoredOutput

_WORD = re.compile(r"[^\W_]+")
_PLATE_WORDS, _LONGEST_PLATE = 4, 64


@dataclass(frozen=True)
class Censor:
    is_erased: Callable[[str, int], bool] = lambda _key, _time_ms: False
    """Of a plate key, seen at a time."""
    ids: Collection[str] = ()
    """Of sightings."""
    periods: Sequence[tuple[int, int]] = ()

    @classmethod
    def of(cls, rules: Rules, head: StoredOutput) -> "Censor":
        removals = (one for one in rules.amendments(head.camera, None) if one.remove)
        return cls(
            lambda key, ms: (until_ms := rules.erased_ms(key)) is not None and ms <= until_ms,
            rules.barred,
            [span for one in removals for span in as_taken_in(rules, one, head.recordings)],
        )

    def apply(self, chunk: StoredChunk) -> int:
        """Changes it in place, and counts the rows that went."""
        return sum(self.takes_from(item) for item in chunk.items if item.value)

    def names(self, found: pb.ObjectsRecord.Object | pb.SightingRecord, time_ms: int) -> bool:
        if isinstance(found, pb.SightingRecord):
            id, plate, time_ms = found.id, found.plate, found.first_seen_ms
        else:
            id, plate = found.sighting, found.plate or found.likely_plate
        return (
            id in self.ids
            or self._is_removed(time_ms)
            or (bool(plate) and self.is_erased(plate_key(plate), time_ms))
        )

    def mentions(self, text: str | bytes, time_ms: int) -> bool:
        """Whether a text in this JSON, or a key, is such an id, or has such a plate among its words."""
        return any(
            one in self.ids or any(self.is_erased(key, time_ms) for key in _keys(one))
            for one in _texts(_parsed(text))
        )

    def takes_from(self, item: StoredChunk.Item) -> int:
        """As `apply`."""
        if item.type in ANONYMOUS and not self._is_removed(item.time_ms):
            return 0
        record = record_of(item)
        if isinstance(record, pb.ObjectsRecord):
            kept = [found for found in record.objects if not self.names(found, item.time_ms)]
            if gone := len(record.objects) - len(kept):
                record.ClearField("objects")
                record.objects.extend(kept)
                item.value = record.SerializeToString()
            return gone
        if record.HasField("marker"):
            return 0
        if isinstance(record, pb.SightingRecord):
            is_barred = self.names(record, item.time_ms)
        else:
            is_barred = self._is_removed(item.time_ms) or self.mentions(record.json, item.time_ms)
        if is_barred:
            item.key, item.value = "", b""
        return int(is_barred)

    def _is_removed(self, time_ms: int) -> bool:
        return any(from_ms <= time_ms < to_ms for from_ms, to_ms in self.periods)


def _parsed(text: str | bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
        if value.startswith(("{", "[")):  # A plug-in's state is JSON within JSON.
            yield from _texts(_parsed(value))
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(part)


def _keys(text: str) -> Iterator[str]:
    """A plate may be written as several words, and amid others."""
    if len(text) <= _LONGEST_PLATE:
        yield plate_key(text)
    words = [plate_key(word[:_LONGEST_PLATE]) for word in _WORD.findall(text)]
    for first in range(len(words)):
        for last in range(first, min(first + _PLATE_WORDS, len(words))):
            yield "".join(words[first : last + 1])
