"""Values as a prepared statement sends them. The driver's own binding takes several times as long."""

import struct
from collections.abc import Callable, Sequence
from functools import partial
from operator import call, length_hint
from typing import Any

from cassandra.query import BatchStatement, BatchType, BoundStatement

# The driver's cost is by the request, so statements for one node travel together. These sizes stay under
# the servers' default warnings, which apply to batches of several partitions.
_PARTITIONS_PER_BATCH, _BYTES_PER_BATCH = 10, 4500
_BYTES_PER_PARTITION_BATCH = 64_000
_BYTES_PER_VALUE = 8
_PACKERS: dict[str, Callable[[Any], Any]] = {
    "varchar": str.encode,
    "bigint": struct.Struct(">q").pack,
    "int": struct.Struct(">i").pack,
    "blob": lambda value: value,
}


class Prepared:
    """Only a blob may be None or unset, which have no length."""

    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._packers = [
            _PACKERS.get(column.type.typename)
            or partial(column.type.serialize, protocol_version=statement.protocol_version)
            for column in statement.column_metadata
        ]
        self._key_indexes: Sequence[int] = statement.routing_key_indexes or ()
        self.id: bytes = statement.query_id

    def pack(self, values: Sequence[Any]) -> list[Any]:
        return list(map(call, self._packers, values))

    def partition(self, packed: Sequence[bytes]) -> tuple[bytes, ...]:
        return tuple(map(packed.__getitem__, self._key_indexes))

    def bind(self, values: Sequence[Any]) -> Any:
        bound = BoundStatement(self._statement)
        bound.values = self.pack(values)
        return bound


def routing_key(partition: Sequence[bytes]) -> bytes:
    if len(partition) == 1:
        return partition[0]
    return b"".join([len(part).to_bytes(2) + part + b"\0" for part in partition])


def size_of(packed: Sequence[Any]) -> int:
    return sum(map(length_hint, packed)) + _BYTES_PER_VALUE * len(packed)


class Batch(BatchStatement):  # type: ignore[misc]
    def __init__(self, keyspace: str, key: bytes) -> None:
        super().__init__(BatchType.UNLOGGED)
        self.keyspace, self.routing_key = keyspace, key
        self._last_key, self._partitions, self._size = key, 1, 0

    def take(self, key: bytes, id: bytes, packed: Sequence[Any], size: int) -> bool:
        """Adds it if there is room. A partition's statements must come together."""
        partitions = self._partitions + (key != self._last_key)
        limit = _BYTES_PER_PARTITION_BATCH if partitions == 1 else _BYTES_PER_BATCH
        if self._size and (partitions > _PARTITIONS_PER_BATCH or self._size + size > limit):
            return False
        self._statements_and_parameters.append((True, id, packed))
        self._last_key, self._partitions, self._size = key, partitions, self._size + size
        return True
