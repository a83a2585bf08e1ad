"""How often the real detector is called for pipelines that share it, for later tasks, and after a change."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from loadtest.clips import drive_by, pick, write_video
from loadtest.harness import process, show
from loadtest.pipeline import Recorded
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.pipelines.graph import VEHICLES_YAML, Catalogue, check
from roadmesh.pipelines.running import run_pipelines
from roadmesh.store import open_store
from roadmesh.store.results import Results

_VEHICLES, _QUICK_VEHICLES = 12, 3
_LARGE = """
name: large
nodes:
  decode:
  detect: {inputs: [decode]}
  filter: {inputs: [detect], parameters: {min_width_px: %d}}
  track: {inputs: [filter]}
"""
_MOVING = """
name: moving
nodes:
  video: {stage: decode}
  neural: {stage: detect, inputs: [video]}
  motion: {stage: detect, inputs: [video], parameters: {model: background}}
  merge: {inputs: [neural, motion]}
"""
_THREE = (VEHICLES_YAML, _LARGE % 100, _MOVING)


@dataclass(frozen=True)
class _Task:
    calls: int
    seconds: float
    computed: set[str]
    """The names of nodes."""
    plates: list[str | None]


@dataclass(frozen=True)
class _Site:
    video: Path
    models: Models
    data: Path

    def task(self, *texts: str) -> _Task:
        config = Config(data=self.data)
        pipelines = [check(text, Catalogue(config)) for text in texts]
        with open_store(config) as store, _counted(self.models) as calls:
            results, began_s = Results(store.shelves, config), time.perf_counter()
            (stream,) = plan_recordings([self.video], PlanOptions(at=(0, 0), start_ms=0)).streams
            source = RecordingSource(stream)
            outcomes = run_pipelines(pipelines, source, config, self.models, results).values()
            seconds = time.perf_counter() - began_s
            if failure := next((outcome.failure for outcome in outcomes if outcome.failure), None):
                raise failure
            nodes = {name: node for outcome in outcomes for name, node in outcome.nodes.items()}
            rows = results.rows(source.stream, nodes["recognize"].lineage) if "recognize" in nodes else ()
            computed = {name for name, node in nodes.items() if node.work == "computed"}
            return _Task(len(calls), seconds, computed, [row.value["plate"] for row in rows])


@contextmanager
def _counted(models: Models) -> Iterator[Sequence[object]]:
    """The pictures that reach the network itself."""
    detector = models.detector(DEFAULT_DETECTOR)
    detector.network = recorded = Recorded(detector.network)
    try:
        yield recorded.images
    finally:
        detector.network = recorded.network


def run(quick: bool) -> dict[str, Any]:
    vehicles, models = pick(_QUICK_VEHICLES if quick else _VEHICLES), Models(Config())
    with TemporaryDirectory() as name:
        video = write_video(Path(name, "traffic.mp4"), drive_by(vehicles))
        alone, shared, processed = (_Site(video, models, Path(name, own)) for own in "abc")
        process(video, models)  # So that no row pays for the models' first calls.
        with _counted(models) as calls:
            sightings, seconds = process(video, models, processed.data)
        plates = [sighting.plate for sighting in sightings]
        tasks = {
            "process": _Task(len(calls), seconds, {"all"}, plates),
            "one_pipeline": alone.task(VEHICLES_YAML),
            "three_pipelines": shared.task(*_THREE),
            "later_task": shared.task(*_THREE),
            "changed_parameter": shared.task(_LARGE % 300),
            "after_process": processed.task(VEHICLES_YAML, _LARGE % 100),
        }
    show(
        f"Reuse: {len(vehicles)} vehicles driving by, with {DEFAULT_DETECTOR}",
        ("Run", "Detector calls", "Seconds", "Nodes computed"),
        (
            (name.replace("_", " "), task.calls, task.seconds, ", ".join(sorted(task.computed)) or "none")
            for name, task in tasks.items()
        ),
    )
    one, changed = tasks["one_pipeline"], tasks["changed_parameter"]
    wrong = [
        tasks["three_pipelines"].calls != one.calls,
        changed.computed != {"filter", "track"},
        *(tasks[name].calls > 0 for name in ("later_task", "changed_parameter", "after_process")),
        *(
            sorted(task.plates, key=str) != sorted(plates, key=str)
            for task in tasks.values()
            if task is not changed
        ),
    ]
    return {f"detector_calls_{name}": task.calls for name, task in tasks.items()} | {
        "nodes_rerun_after_change": len(changed.computed),
        "time_vs_one_pipeline": {name: task.seconds / one.seconds for name, task in tasks.items()},
        "wrong": sum(wrong),
    }
