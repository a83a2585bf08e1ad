"""Queries on a video. The pipeline runs in a temporary folder, so nothing is kept."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from roadmesh.cli.connecting import connected
from roadmesh.cli.output import say
from roadmesh.cli.progress import VideoProgress
from roadmesh.cli.trying.printer import Printer
from roadmesh.cli.trying.service import show
from roadmesh.cli.trying.viewer import DoneError, Viewer
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.embedded.faults import Fault, faults_of
from roadmesh.embedded.pipeline import Pipeline, open_pipeline
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import Plan, PlanOptions, plan_recordings
from roadmesh.ingest.recording import Recording
from roadmesh.runtime.topics import OBJECTS, Record
from roadmesh.store.search import Search
from roadmesh.v1.road_pb2 import GetLayoutRequest, Layout
from roadmesh.v1.road_pb2_grpc import RoadServiceStub
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.limits import FILE
from roadmesh.watch.engine.network import Network
from roadmesh.watch.history.trial import try_query
from roadmesh.watch.language.cameras import for_cameras
from roadmesh.watch.language.tree import Clock, Query, attributes
from roadmesh.watch.observation import Lists
from roadmesh.watch.road.layouts import Layouts

_NOWHERE = (0.0, 0.0)


def try_video(
    queries: Mapping[str, Query],
    path: Path,
    options: PlanOptions,
    config: Config,
    purpose: str,
    lists: Lists | None,
    printer: Printer,
) -> None:
    queries = {key: for_cameras(query) for key, query in queries.items()}
    stream, is_dated = _stream(path, options)
    layout = _layout(queries.values(), stream[0].camera, config, purpose)
    engine = Engine(Network(queries, Clock.of_camera(config.sampled_fps), lists), FILE)
    printer.is_urgent = True
    faults: list[Fault] = []
    with _passing_pipeline(config) as pipeline, suppress(DoneError):
        (layouts := Layouts(pipeline.store.shelves)).set(stream[0].camera, layout)
        viewer = Viewer(engine, stream[0], is_dated, layouts, printer)
        faults += _process(pipeline, stream, viewer)
        for key, query in queries.items():
            if query.on_sightings:
                for reply in try_query(pipeline.store, config, query, Search(), lists):
                    for match in reply.matches:
                        show(match, viewer.place(match.time_ms), printer, key)
    printer.check(engine.faults, path)
    for fault in sorted(faults, key=lambda fault: not fault.partial):
        if not fault.partial:
            raise InputError(f"{fault.path}: {fault.reason}")
        say(f"note: {fault.path}: {fault.reason}", "yellow")
    if not printer.count:
        say(f"No match in {path}.")
        if any(_reads(query, "plate") and not query.on_sightings for query in queries.values()):
            say("A frame has only a sure plate, as read so far. FROM Sightings has each final reading.")


def _reads(query: Query, name: str) -> bool:
    return any(attribute.name == name for attribute in (*attributes(query.where), *query.group_by))


@contextmanager
def _passing_pipeline(config: Config) -> Iterator[Pipeline]:
    with tempfile.TemporaryDirectory(prefix="roadmesh-") as folder:
        apart = config.model_copy(
            update={"data": Path(folder), "server": None, "kafka": None, "cassandra": None}
        )
        with open_pipeline(apart, Models(apart)) as pipeline:
            yield pipeline


def _process(pipeline: Pipeline, stream: Sequence[Recording], viewer: Viewer) -> Iterator[Fault]:
    first, length_s = stream[0], (stream[-1].end_ms - stream[0].start_ms) / 1000
    pipeline.stages(first.camera)  # Loads the models, so that the bar's speed leaves that out.
    with VideoProgress(length_s) as progress:
        progress.begin(first.camera, length_s)

        def observe(records: Sequence[Record[Any]]) -> None:
            for record in records:
                if record.topic is OBJECTS:
                    viewer.see(record)
                    progress.reach((record.time_ms - first.start_ms) / 1000)

        return faults_of(pipeline.log, pipeline.process(stream, observe), stream)


def _layout(queries: Iterable[Query], camera: str, config: Config, purpose: str) -> Layout:
    """The zones that were drawn for the camera, if a query goes by them."""
    if not any(_reads(query, "zone") for query in queries):
        return Layout()
    from roadmesh.watch.road.service import RoadService

    with connected(config, RoadServiceStub, RoadService, purpose, needs_store=False) as service:
        zones = service.GetLayout(GetLayoutRequest(camera=camera)).layout.zones
    if not zones:
        raise InputError(f"the camera {camera!r} has no zones; name the one that filmed this with --camera")
    return Layout(zones=zones)


def _stream(path: Path, options: PlanOptions) -> tuple[Sequence[Recording], bool]:
    """And whether its time is known. Nothing is stored, so neither a time nor a place is needed."""
    placed = replace(options, at=_NOWHERE)
    plan = Plan([], [])
    for attempt in (options, placed, replace(placed, start_ms=options.start_ms or 0)):
        if not (plan := plan_recordings([path], attempt)).unreadable:
            break
    if plan.unreadable:
        raise InputError(f"{plan.unreadable[0].path}: {plan.unreadable[0].reason}")
    if len(plan.streams) != 1:
        raise InputError(f"--video: {path} holds {len(plan.streams)} separate recordings; give one file")
    return plan.streams[0], attempt.start_ms == options.start_ms
