"""The paper's three queries on a month of a city, in the embedded store. Times are processor time."""

import json
import math
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.console import Console
from rich.progress import track

from loadtest.city import AREA, City
from loadtest.harness import show
from loadtest.lookups import plate_searches, trajectories
from loadtest.questions import MONTH, QUERIES, SELECTIVITIES, expected, planned, questions, report, timed
from loadtest.scans import duckdb_scan, sqlite_scan
from roadmesh.config import Config
from roadmesh.store import open_store
from roadmesh.store.search import Search

ROWS, QUICK_ROWS = 16_000_000, 1_600_000
_BATCH_ROWS = 250_000


def run(quick: bool) -> dict[str, Any]:
    city = City.of(QUICK_ROWS if quick else ROWS)
    with TemporaryDirectory() as folder:
        data, early = Path(folder, "all"), Path(folder, "tenth")
        load_s = load(city, data, 0, len(city) // 10)
        shutil.copytree(data, early)
        load_s += load(city, data, len(city) // 10, len(city))
        return measure(city, data, early) | {"rows_per_s": len(city) / load_s}


def measure(city: City, data: Path, early_data: Path) -> dict[str, Any]:
    """`early_data` holds the first tenth of the city."""
    rows, tenth = len(city), len(city) // 10
    with open_store(Config(data=data)) as store, open_store(Config(data=early_data)) as early_store:
        early, late = trajectories([(early_store, city.first(tenth)), (store, city)])
        lookups = {f"trajectory at {tenth:,} rows": early, "trajectory": late, **plate_searches(store, city)}
        asked = questions(city, per_shape=2)
        ours = timed(planned(store), asked, rounds=3)
    with sqlite_scan(data) as answer:
        scan = timed(answer, asked)
    with duckdb_scan(city, data) as answer:
        duck = timed(answer, asked, rounds=3)
    speedups = report(f"{rows:,} sightings", ours, scan, DuckDB=duck)
    show("By plate", ("search", "ms", "found", "wrong"), [(name, *one) for name, one in lookups.items()])
    whole = {query: _whole_city(city, data, query) for query in QUERIES}
    show(
        "The whole city and month",
        ("query", "s", "peak MB", "wrong"),
        [(q, *one) for q, one in whole.items()],
    )
    checked = [*lookups.values(), *whole.values()]
    return {
        "rows": rows,
        "wrong": ours.wrong + scan.wrong + duck.wrong + sum(one[-1] for one in checked),
        "speedup_vs_scan": speedups,
        "speedup_vs_duckdb": {share: duck.mean_s(share) / ours.mean_s(share) for share in SELECTIVITIES},
        "trajectory_growth": late.median_ms / early.median_ms,
        "peak_rss_mb": max(peak_mb for _, peak_mb, _ in whole.values()),
        "bytes_per_row": (data / "store.sqlite").stat().st_size / rows,
    }


def load(city: City, data: Path, start: int, end: int) -> float:
    """The seconds spent in the store."""
    seconds, batches = 0.0, city.batches(_BATCH_ROWS, start, end)
    total, console = math.ceil((end - start) / _BATCH_ROWS), Console(stderr=True)
    with open_store(Config(data=data)) as store:
        for batch in track(batches, f"Loading up to row {end:,}", total, console=console):
            began = time.process_time()
            store.put(batch)
            seconds += time.process_time() - began
    return seconds


def _whole_city(city: City, data: Path, query: str) -> tuple[float, float, int]:
    command = [sys.executable, "-m", "loadtest.whole_city", str(data), query]
    answer, seconds, peak_mb = json.loads(subprocess.check_output(command))
    return seconds, peak_mb, int(dict(answer) != expected(city, query, Search(AREA, MONTH)))
