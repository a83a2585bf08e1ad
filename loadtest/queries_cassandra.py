"""The paper's three queries on Cassandra, on a node of its own. Times are by the wall clock."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.console import Console
from rich.progress import Progress

from loadtest.cassandra_scans import largest_partitions, scanned_city
from loadtest.city import AREA, City
from loadtest.harness import show
from loadtest.lookups import plate_searches, trajectories
from loadtest.questions import MONTH, QUERIES, Answer, Timing, expected, planned, questions, report, timed
from roadmesh.config import Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store, open_store
from roadmesh.store.search import Search
from stack.cassandra import TunedCassandra
from stack.scratch import fresh_keyspace

ROWS, QUICK_ROWS, USUAL_LEAST_ROWS, FEWEST_ROWS = 16_000_000, 100_000, 2_000_000, 2000
LOAD_MINUTES = 60
_BATCH_ROWS = 10_000
_ATTEMPTS = 5


def run(quick: bool, load_minutes: float | None = None, rows: int | None = None) -> dict[str, Any]:
    """With no `load_minutes`, it loads for an hour, and then on until it has 2 million rows."""
    if rows is not None and rows < FEWEST_ROWS:
        raise InputError(f"--rows must be at least {FEWEST_ROWS:,}, or no sighting is 0.01% of them")
    if load_minutes is not None and not load_minutes > 0:
        raise InputError("--load-minutes must be more than 0")
    city = City.of(rows or (QUICK_ROWS if quick else ROWS))
    with TemporaryDirectory() as folder:
        node = TunedCassandra(Path(folder))
        try:
            node.start()
            with fresh_keyspace(node) as section:
                least_rows = 0 if load_minutes else USUAL_LEAST_ROWS
                return benchmark(
                    Config(cassandra=section), city, (load_minutes or LOAD_MINUTES) * 60, least_rows
                )
        finally:
            node.kill()


def benchmark(
    config: Config, city: City, load_s: float, least_rows: int = 0, per_shape: int = 3
) -> dict[str, Any]:
    with open_store(config) as store:
        rows, seconds = _load(store, city, load_s, least_rows)
        city = city.first(rows)
        asked = questions(city, per_shape)
        ours = timed(planned(store), asked, rounds=per_shape, clock=time.perf_counter)
        # A short load may have no plate that was seen often enough for a trajectory.
        lookups = dict(zip(["trajectory"], trajectories([(store, city)], time.perf_counter), strict=False))
        lookups |= plate_searches(store, city, time.perf_counter)
    began = time.perf_counter()
    scanned = scanned_city(config, rows)
    scan_s = time.perf_counter() - began
    sifted = timed(lambda query, search: expected(scanned, query, search), asked, clock=time.perf_counter)
    scan = Timing({key: scan_s + own_s for key, own_s in sifted.seconds.items()}, sifted.wrong)
    speedups = report(f"{rows:,} sightings. One scan of {scan_s:,.1f} s served every question", ours, scan)
    show("By plate", ("search", "ms", "found", "wrong"), [(name, *one) for name, one in lookups.items()])
    whole = [_whole_city(config, city, query) for query in QUERIES]
    show("The whole city and period", ("query", "s", "peak MB", "wrong"), whole)
    tables = largest_partitions(config, rows)
    show(
        "Partitions",
        ("table", "rows", "largest: rows", "largest: bytes"),
        [(n, *t) for n, t in tables.items()],
    )
    return {
        "rows": rows,
        "wrong": ours.wrong
        + scan.wrong
        + sum(one.wrong for one in lookups.values())
        + sum(wrong for *_, wrong in whole)
        + (len(scanned) != rows),
        "speedup_vs_scan": speedups,
        "rows_per_s": rows / seconds,
        "scan_s": scan_s,
        "peak_rss_mb": max(peak_mb for _, _, peak_mb, _ in whole),
        "table_rows": {name: table.rows for name, table in tables.items()},
        "largest_partition_rows": max(table.largest_rows for table in tables.values()),
        "largest_partition_bytes": max(table.largest_bytes for table in tables.values()),
    }


def _load(store: Store, city: City, load_s: float, least_rows: int) -> tuple[int, float]:
    """The rows stored, and the seconds that it took, making them up included."""
    store.check()
    rows, began = 0, time.perf_counter()
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Loading", total=1)
        for batch in city.batches(_BATCH_ROWS):
            _put(store, batch, progress.console)
            rows, seconds = rows + len(batch), time.perf_counter() - began
            progress.update(
                task, completed=max(rows / len(city), seconds / load_s), description=f"{rows:,} rows"
            )
            if seconds >= load_s and rows >= least_rows:
                break
    return rows, seconds


def _put(store: Store, batch: list[Sighting], console: Console) -> None:
    """It repeats a batch that fails, as the index stage does."""
    for _ in range(_ATTEMPTS - 1):
        try:
            store.put(batch)
        except UnavailableError as error:
            console.print(f"{error}; trying again", markup=False)
        else:
            return
    store.put(batch)


def _whole_city(config: Config, city: City, query: str) -> tuple[str, float, float, int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        answer, seconds, peak_mb = pool.submit(_answer_alone, config, query).result()
    return query, seconds, peak_mb, int(answer != expected(city, query, Search(AREA, MONTH)))


def _answer_alone(config: Config, query: str) -> tuple[Answer, float, float]:
    with open_store(config, create=False) as store:
        store.check()
        began = time.perf_counter()
        answer = planned(store)(query, Search(AREA, MONTH))
        seconds = time.perf_counter() - began
    return answer, seconds, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
