"""Many prepared statements at once, each sent to a node that holds its rows."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from cassandra.query import BatchStatement, BatchType

from roadmesh.domain.errors import UnavailableError
from roadmesh.store.cancel import abandoned

Request = tuple[str, Sequence[Any]]
"""CQL with `{keyspace}` before each table, and its values."""

PAGE_ROWS = 2000
_IN_FLIGHT = 32
# The driver's cost is by the request, so statements for one node travel together. These sizes stay under
# the servers' default warnings, which apply to batches of several partitions.
_PARTITIONS_PER_BATCH, _BYTES_PER_BATCH = 10, 4500
_BYTES_PER_VALUE = 16
_BYTES_PER_PARTITION_BATCH = 64_000
_KEYS_PER_READ = 20


class Session:
    def __init__(self, driver: Any, keyspace: str) -> None:
        self.driver = driver
        self.exists = False
        self._keyspace = keyspace
        self._prepared: dict[str, Any] = {}
        driver.default_fetch_size = PAGE_ROWS

    def read(self, requests: Iterable[Request]) -> Iterator[Any]:
        """The rows of every request, in no order."""
        if not self.exists:
            return
        is_abandoned = abandoned.get()
        for result in self._run(self._prepare(cql).bind(values) for cql, values in requests):
            if is_abandoned and is_abandoned():
                raise UnavailableError("the search was abandoned")
            yield from result

    def read_keys(self, cql: str, keys: Iterable[str]) -> Iterator[Any]:
        """For CQL whose one value is a list of partition keys."""
        by_node = defaultdict(list)
        for key in keys:
            by_node[self._node(key.encode())].append(key)
        return self.read((cql, [few]) for many in by_node.values() for few in chunks(many, _KEYS_PER_READ))

    def write(self, requests: Iterable[Request]) -> None:
        """Returns once all are stored. They land in any order, and after a failure any of them may have."""
        by_partition = defaultdict(list)
        for cql, values in requests:
            statement = self._prepare(cql).bind(values)
            by_partition[statement.routing_key].append(statement)
        deque(self._run(self._batches(by_partition)), maxlen=0)

    def _batches(self, by_partition: dict[bytes, list[Any]]) -> Iterator[Any]:
        filling: dict[Any, _Batch] = defaultdict(_Batch)
        for key, statements in by_partition.items():
            node = self._node(key)
            for statement in statements:
                size = sum(len(v) + _BYTES_PER_VALUE for v in statement.values if isinstance(v, bytes))
                if not filling[node].has_room(key, size):
                    yield filling.pop(node).statement
                filling[node].add(key, size, statement)
        yield from (batch.statement for batch in filling.values())

    def _run(self, statements: Iterator[Any]) -> Iterator[Any]:
        """The driver's `execute_concurrent` runs ahead of a slow reader, and would hold the whole result."""
        sent = map(self.driver.execute_async, statements)
        in_flight = deque(islice(sent, _IN_FLIGHT))
        while in_flight:
            yield in_flight.popleft().result()
            in_flight.extend(islice(sent, 1))

    def _prepare(self, cql: str) -> Any:
        if cql not in self._prepared:
            self._prepared[cql] = self.driver.prepare(cql.format(keyspace=f'"{self._keyspace}"'))
        return self._prepared[cql]

    def _node(self, key: bytes) -> Any:
        return next(iter(self.driver.cluster.metadata.get_replicas(self._keyspace, key)), None)


class _Batch:
    def __init__(self) -> None:
        self.statement = BatchStatement(BatchType.UNLOGGED)
        self._keys: set[bytes] = set()
        self._size = 0

    def has_room(self, key: bytes, size: int) -> bool:
        partitions = len(self._keys) + (key not in self._keys)
        limit = _BYTES_PER_PARTITION_BATCH if partitions == 1 else _BYTES_PER_BATCH
        return not self._keys or (partitions <= _PARTITIONS_PER_BATCH and self._size + size <= limit)

    def add(self, key: bytes, size: int, statement: Any) -> None:
        self.statement.add(statement)
        self._keys.add(key)
        self._size += size


def chunks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
