"""The index of appearances at a large size, against comparing every vector."""

import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from loadtest.harness import show
from loadtest.reid import VIEWS, Crops
from loadtest.reid_vehicles import in_streets
from roadmesh.config import Config
from roadmesh.domain.area import Area
from roadmesh.domain.period import Period
from roadmesh.domain.times import now_ms
from roadmesh.inference.models import Models
from roadmesh.reid.features import Features
from roadmesh.reid.follower import Follower
from roadmesh.reid.heads import Vectors, unit
from roadmesh.store import open_store
from roadmesh.store.appearances import Appearance, Appearances
from roadmesh.store.search import Search

_CAMERAS, _QUERIES, _LISTED, _AT_ONCE = 1000, 50, 20, 20_000
_DAY_MS = 86_400_000


class _Fleet:
    """Made-up features that vary between vehicles, and between one's views, as the real ones do."""

    def __init__(self, features: Vectors) -> None:
        views = features.reshape(-1, VIEWS, features.shape[1])
        centres = views.mean(axis=1)
        self._mean, self._rng = centres.mean(axis=0), np.random.default_rng(0)
        self._between = centres - self._mean
        self._within = (views - centres[:, None]).reshape(features.shape)

    def features(self, rows: int) -> Vectors:
        own = self._like(self._between, rows // VIEWS).repeat(VIEWS, axis=0)
        return unit(self._mean + own + self._like(self._within, rows))

    def _like(self, sample: Vectors, rows: int) -> Vectors:
        return np.asarray(
            self._rng.standard_normal((rows, len(sample)), np.float32) @ sample / len(sample) ** 0.5
        )


def run(quick: bool) -> dict[str, Any]:
    rows, models = 400_000 if quick else 1_000_000, Models(Config())
    model, crops = Features(models), Crops.of(list(in_streets(models)))
    assert model.size
    began_s = time.process_time()
    fleet = _Fleet(model.of_crops(crops.jpegs))
    crop_ms = (time.process_time() - began_s) * 1000 / len(crops.jpegs)
    vectors = np.vstack([fleet.features(_AT_ONCE) for _ in range(rows // _AT_ONCE)])
    rng = np.random.default_rng(0)
    camera, time_ms = rng.integers(_CAMERAS, size=rows), rng.integers(30 * _DAY_MS, size=rows)
    # As if each camera saw only one kind of vehicle: what a filter allows is then often far from the query.
    lat = np.argsort(np.argsort(vectors @ (vectors[0] - vectors[-1]))) / rows
    filters = {
        "everything": (Search(), np.ones(rows, bool)),
        "half of the period": (Search(period=Period(0, 15 * _DAY_MS)), time_ms < 15 * _DAY_MS),
        "a fifth of the area, by looks": (Search(Area(0, -1, 0.2, 1)), lat <= 0.2),
        "one day": (Search(period=Period(0, _DAY_MS)), time_ms < _DAY_MS),
        "one camera": (Search(camera="7"), camera == 7),
    }
    with TemporaryDirectory() as folder, open_store(Config(data=Path(folder))) as store:
        shared = (model.identity.encode(), b"", now_ms() + _DAY_MS)
        for start in range(0, rows, _AT_ONCE):
            Appearances(store.shelves).put(
                {
                    f"{n:024}": Appearance(
                        *shared,
                        time_ms[n],
                        time_ms[n],
                        lat[n],
                        0,
                        str(camera[n]),
                        "",
                        vectors[n].astype("f2").tobytes(),
                    )
                    for n in range(start, start + _AT_ONCE)
                }
            )
        follower, process = Follower(store.shelves, model), psutil.Process()
        before_bytes, began_s = process.memory_info().rss, time.process_time()
        follower.build()
        load_s, memory_bytes = time.process_time() - began_s, process.memory_info().rss - before_bytes
        gallery = follower.latest()
        disk_bytes = sum(path.stat().st_size for path in Path(folder).glob("site.sqlite"))
    assert gallery is not None
    table = {}
    for name, (search, allowed) in filters.items():
        found, indexed_s, scanned_s = 0, [], []
        for query in vectors[rng.integers(rows, size=_QUERIES)]:
            began_s = time.perf_counter()
            listed = list(islice(gallery.neighbours(query, search), _LISTED))
            indexed_s.append((between_s := time.perf_counter()) - began_s)
            best = np.argpartition(np.where(allowed, -(vectors @ query), np.inf), _LISTED)[:_LISTED]
            scanned_s.append(time.perf_counter() - between_s)
            found += len({int(one.sighting_id) for one in listed} & set(best.tolist()))
        index_ms, scan_ms = (float(np.median(own)) * 1000 for own in (indexed_s, scanned_s))
        table[name] = (found / (_QUERIES * _LISTED), index_ms, scan_ms / index_ms)
    header = ("filter", f"recall of the best {_LISTED}", "ms", "speed-up over a scan")
    show(f"{rows:,} sightings", header, ([name, *row] for name, row in table.items()))
    return {
        "rows": rows,
        "least_recall": min(row[0] for row in table.values()),
        "speedup_vs_scan": table["everything"][2],
        "crop_cpu_ms": crop_ms,
        "load_cpu_s": load_s,
        "memory_bytes_each": memory_bytes / rows,
        "disk_bytes_each": disk_bytes / rows,
    }
