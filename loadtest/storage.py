"""What it costs to write and read crops in shared storage, beside keeping them in the embedded store."""

import random
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from loadtest.harness import show
from roadmesh.config import Config
from roadmesh.config.storage import Storage
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store, open_store
from stack import Stack

_CROP_BYTES = 12_000
_BATCH = 256


def run(quick: bool) -> dict[str, float]:
    with TemporaryDirectory() as scratch, Stack(Path(scratch, "stack")) as stack:
        stack.seaweedfs.start()
        places = {
            "store": None,
            "folder": Storage(url=f"{scratch}/shared"),
            "bucket": Storage(**stack.seaweedfs.settings()),
        }
        costs = {}
        for name, storage in places.items():
            with open_store(Config(data=Path(scratch, name), storage=storage)) as store:
                rounds = [_round(store, number) for number in range(5 if quick else 25)]
            costs[name] = [statistics.median(times) for times in zip(*rounds, strict=True)]
    rows = [(name, *times) for name, times in costs.items()]
    show("Median ms", ("crops in", "write one", f"write each of {_BATCH}", "read one"), rows)
    return {f"{name}_write_ratio": costs[name][1] / costs["store"][1] for name in ("folder", "bucket")}


def _round(store: Store, number: int) -> tuple[float, float, float]:
    draw = random.Random(number)
    crops = {f"{number}-{n}": draw.randbytes(_CROP_BYTES) for n in range(_BATCH + 1)}
    first, *batch = map(_sighting, crops)
    began = time.perf_counter()
    store.put([first], crops)
    one = time.perf_counter()
    store.put(batch, crops)
    many = time.perf_counter()
    assert all(store.crop(id) == crop for id, crop in crops.items())
    read_s = (time.perf_counter() - many) / len(crops)
    return (one - began) * 1000, (many - one) * 1000 / _BATCH, read_s * 1000


def _sighting(id: str) -> Sighting:
    return Sighting(
        id=id, track=id, plate=None, confidence=None, time_ms=1, last_seen_ms=1, lat=50, lon=8, camera="gate"
    )
