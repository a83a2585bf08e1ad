"""What a sighting costs against a watchlist of a million plates, and against one of ten."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from loadtest.harness import show
from loadtest.standing_stream import PLATES, plate
from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.opening import open_store
from roadmesh.store.watchlists import drafts
from roadmesh.store.watchlists.heads import Heads
from roadmesh.store.watchlists.pages import Entry
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.lists.index import Watchlists

_SIZES = (10, 1_000_000)
_NAME, _TURN = "stolen", 1000
_MODES = {"exact": Watchlist.ALERTS_EXACT, "near": Watchlist.ALERTS_NEAR}


def watchlist_costs(sightings: int) -> dict[str, float]:
    """Plates pass at random from the same series as those listed, so the long list also hits more often."""
    draw = random.Random(0)
    listed = [plate(number) for number in draw.sample(range(PLATES), max(_SIZES))]
    passing = [plate(draw.randrange(PLATES)) for _ in range(sightings)]
    rows, ratios = [], {}
    with _filled(listed[: _SIZES[0]]) as few, _filled(listed) as many:
        for mode, alerts in _MODES.items():
            rivals = [_loaded(store, alerts) for store in (few, many)]
            if not all(lists.hits(plate_key(listed[0])) for lists in rivals):
                raise RuntimeError("a listed plate gave no hit, so the time would mean nothing")
            cpu_s, hits = _timed(rivals, passing if mode == "exact" else passing[: sightings // 10])
            ratios[mode] = cpu_s[1] / cpu_s[0]
            rows.append((mode, cpu_s[0] * 1e6, cpu_s[1] * 1e6, hits[1], ratios[mode]))
    show(
        "A sighting against a watchlist", ("", "ten, µs", "million, µs", "hits in the million", "ratio"), rows
    )
    return {"cost_million_plates_vs_10": ratios["exact"], "cost_million_near_plates_vs_10": ratios["near"]}


def _timed(rivals: Sequence[Watchlists], passing: Sequence[str]) -> tuple[list[float], list[float]]:
    """For each list, the CPU seconds and the hits of one sighting."""
    cpu_s, hits = [0.0] * len(rivals), [0.0] * len(rivals)
    for first in range(0, len(passing), _TURN):
        for n, lists in enumerate(rivals):
            turn, began_s = passing[first : first + _TURN], time.process_time()
            found = sum(len(entries) for text in turn for _, entries in lists.hits(plate_key(text)))
            cpu_s[n] += (time.process_time() - began_s) / len(passing)
            hits[n] += found / len(passing)
    return cpu_s, hits


@contextmanager
def _filled(plates: Sequence[str]) -> Iterator[Store]:
    expires_ms = now_ms() + 86_400_000
    entries = sorted(Entry(plate_key(text), "traffic unit", "stolen", expires_ms, text) for text in plates)
    with TemporaryDirectory() as data, open_store(Config(data=Path(data))) as store:
        named = Watchlist(name=_NAME)
        drafts.replace(Heads(store.shelves), _NAME, entries, lambda head: head.watchlist.MergeFrom(named))
        del entries
        yield store


def _loaded(store: Store, alerts: Watchlist.Alerts) -> Watchlists:
    Heads(store.shelves).change(_NAME, lambda head: head.watchlist.MergeFrom(Watchlist(alerts=alerts)))
    lists = Watchlists(store)
    lists.refresh(wait=True)
    return lists
