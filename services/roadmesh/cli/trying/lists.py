"""The watchlists that queries on a file name: from files, or fetched from the store or the server."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from roadmesh.cli.connecting import connected
from roadmesh.cli.options import blame
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.times import now_ms
from roadmesh.watch.language.tree import Listed, Query, premises

_CACHED_ANSWERS = 2**16


class FixedLists:
    def __init__(self, keys: Mapping[str, frozenset[str]]) -> None:
        self._keys = keys
        self._has_near = lru_cache(_CACHED_ANSWERS)(self._search)

    def holds(self, watchlist: str, key: str, near: bool) -> bool:
        return key in self._keys[watchlist] or (near and self._has_near(watchlist, key))

    def _search(self, watchlist: str, key: str) -> bool:
        return process.extractOne(key, self._keys[watchlist], scorer=OSA.distance, score_cutoff=1) is not None


def lists_for(
    queries: Iterable[Query], pairs: Iterable[str], config: Config, purpose: str
) -> FixedLists | None:
    """`pairs` are NAME=FILE."""
    names = {p.watchlist for query in queries for p in premises(query.where) if isinstance(p, Listed)}
    if not (names or pairs):
        return None
    from roadmesh.store.watchlists.heads import folded

    keys = {}
    for pair in pairs:
        name, _, file = pair.partition("=")
        if not file or folded(name) not in map(folded, names):
            raise InputError(f"--watchlist: {pair!r} is not NAME=FILE for a list that the query names")
        keys[folded(name)] = frozenset(_in_file(Path(file), config))
    for name in sorted(names):
        if folded(name) not in keys:
            keys[folded(name)] = _stored(name, config, purpose)
    return FixedLists({name: keys[folded(name)] for name in names})


def _in_file(path: Path, config: Config) -> Iterator[str]:
    from roadmesh.watch.lists.expiry import LATEST_MS
    from roadmesh.watch.lists.sheet import Reading, read_entries

    def refuse(line: int, cause: str) -> None:
        raise InputError(f"line {line}: {cause}")

    now, reading = now_ms(), Reading("-", "-", LATEST_MS, config.zone)
    with path.open(encoding="utf-8-sig", newline="") as file, blame(str(path)):
        yield from (entry.key for entry in read_entries(file, reading, refuse) if entry.expires_ms > now)


def _stored(name: str, config: Config, purpose: str) -> frozenset[str]:
    from roadmesh.v1.watchlists_pb2 import ListEntriesRequest
    from roadmesh.v1.watchlists_pb2_grpc import WatchlistServiceStub
    from roadmesh.watch.lists.service import WatchlistService

    with connected(config, WatchlistServiceStub, WatchlistService, purpose, needs_store=False) as service:
        replies = service.ListEntries(ListEntriesRequest(watchlist=name))
        return frozenset(plate_key(entry.plate) for reply in replies for entry in reply.entries)
