"""Many prepared statements at once, each sent to a node that holds its rows."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import UnavailableError
from roadmesh.store.cancel import abandoned
from roadmesh.store.cassandra.binding import Batch, Prepared, routing_key, size_of

Request = tuple[str, Sequence[Any]]
"""CQL with `{keyspace}` before each table, and its values."""

PAGE_ROWS = 5000
KEYS_PER_READ = 24
_IN_FLIGHT = 32


class Session:
    def __init__(self, driver: Any, keyspace: str) -> None:
        self.driver = driver
        self.exists = False
        self.keyspace = keyspace
        self._prepared: dict[str, Prepared] = {}
        driver.default_fetch_size = PAGE_ROWS

    def bind(self, cql: str, values: Sequence[Any]) -> Any:
        return self._prepare(cql).bind(values)

    def pages(self, requests: Iterable[Request]) -> Iterator[list[Any]]:
        """The rows of each request in turn. No page is empty."""
        return self._pages(self.bind(*request) for request in requests)

    def read(self, requests: Iterable[Request]) -> Iterator[Any]:
        return chain.from_iterable(self.pages(requests))

    def read_keys(self, cql: str, keys: Iterable[str]) -> Iterator[Any]:
        """For CQL whose one value is a list of partition keys."""
        by_node = defaultdict(list)
        for key in keys:
            by_node[self._node(key.encode())].append(key)

        def bind(few: list[str]) -> Any:
            statement = self.bind(cql, [few])
            statement._routing_key = few[0].encode()  # A bound statement has no setter.
            return statement

        lists = (few for many in by_node.values() for few in chunks(many, KEYS_PER_READ))
        return chain.from_iterable(self._pages(map(bind, lists)))

    def write(self, requests: Iterable[Request]) -> None:
        """Returns once all are stored. They land in any order, and after a failure any of them may have."""
        by_partition = defaultdict(list)
        for cql, values in requests:
            prepared = self._prepare(cql)
            packed = prepared.pack(values)
            by_partition[prepared.partition(packed)].append((prepared.id, packed, size_of(packed)))
        deque(self._run(self._batches(by_partition)), maxlen=0)

    def _pages(self, statements: Iterator[Any]) -> Iterator[list[Any]]:
        if not self.exists:
            return
        is_abandoned = abandoned.get()
        for result in self._run(statements):
            while True:
                if is_abandoned and is_abandoned():
                    raise UnavailableError("the search was abandoned")
                if result.current_rows:
                    yield result.current_rows
                if not result.has_more_pages:
                    break
                result.fetch_next_page()

    def _batches(self, by_partition: dict[tuple[bytes, ...], list[Any]]) -> Iterator[Batch]:
        filling: dict[Any, Batch] = {}
        for partition, statements in by_partition.items():
            node = self._node(key := routing_key(partition))
            for statement in statements:
                if node not in filling or not filling[node].take(key, *statement):
                    if node in filling:
                        yield filling[node]
                    filling[node] = Batch(self.keyspace, key)
                    filling[node].take(key, *statement)
        yield from filling.values()

    def _run(self, statements: Iterator[Any]) -> Iterator[Any]:
        """The driver's `execute_concurrent` runs ahead of a slow reader, and would hold the whole result."""
        sent = map(self.driver.execute_async, statements)
        in_flight = deque(islice(sent, _IN_FLIGHT))
        while in_flight:
            yield in_flight.popleft().result()
            in_flight.extend(islice(sent, 1))

    def _prepare(self, cql: str) -> Prepared:
        if cql not in self._prepared:
            self._prepared[cql] = Prepared(self.driver.prepare(cql.format(keyspace=f'"{self.keyspace}"')))
        return self._prepared[cql]

    def _node(self, key: bytes) -> int:
        """Stands for a node, which is itself slow to hash."""
        replicas = self.driver.cluster.metadata.get_replicas(self.keyspace, key)
        return id(replicas[0]) if replicas else 0
