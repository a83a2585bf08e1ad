"""Takes a set of files and folders through the pipeline, and keeps a person informed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roadmesh.cli.output import emit, say
from roadmesh.cli.progress import VideoProgress, clock
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time
from roadmesh.embedded.faults import Fault, faults_of
from roadmesh.ingest.plan import Plan, PlanOptions, plan_recordings
from roadmesh.ingest.probe import is_annotated
from roadmesh.ingest.recording import Recording
from roadmesh.privacy.room import make_room
from roadmesh.runtime.topics import TRACKS, Record
from roadmesh.store import Store, open_store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.rules import Rules
from roadmesh.video.policy import keep_ms

if TYPE_CHECKING:
    from roadmesh.query.remote import RemoteQueries

_PREVIEW_COLUMNS = (
    "file",
    "camera",
    "stream",
    "start",
    "start_from",
    "duration_s",
    "lat",
    "lon",
    "position_from",
)


@dataclass
class Outcome:
    config: Config
    faults: list[Fault]
    recordings: list[Recording] = field(default_factory=list)
    elapsed_s: float = 0
    purpose: str = ""
    alerts: int = 0

    @property
    def failed(self) -> bool:
        return any(not fault.partial for fault in self.faults)

    def sightings(self) -> Iterator[Sighting]:
        if self.recordings:
            with self._source() as source:
                yield from source.of_recordings([recording.id for recording in self.recordings])

    def _source(self) -> "AbstractContextManager[Store | RemoteQueries]":
        if self.config.server is None:
            return open_store(self.config, create=False)
        from roadmesh.query.remote import RemoteQueries

        return RemoteQueries(self.config.server, self.purpose)

    def report(self) -> None:
        if self.recordings:
            plates = [sighting.plate is not None for sighting in self.sightings()]
            video_s = sum(recording.duration_ms for recording in self.recordings) / 1000
            config = self.config
            where = (
                config.server.address if config.server else "Cassandra" if config.cassandra else config.data
            )
            say(
                f"{clock(video_s)} of video in {clock(self.elapsed_s)}. "
                f"Sightings: {len(plates)}, {sum(plates)} with a plate. Stored in {where}"
            )
        if self.alerts:
            say(f"Raised {counted(self.alerts, 'alert')}; see `roadmesh alerts list`.")
        _list_faults(self.faults)


def preview(paths: Sequence[Path], options: PlanOptions, as_json: bool) -> bool:
    """Prints the plan. Returns whether every file is in it."""
    plan = plan_with_notes(paths, options)
    rows = (
        _preview_row(recording, number)
        for number, stream in enumerate(plan.streams, 1)
        for recording in stream
    )
    emit(rows, as_json, _PREVIEW_COLUMNS)
    _list_faults(_unreadable(plan))
    return not plan.unreadable


def process_paths(
    paths: Sequence[Path],
    config: Config,
    options: PlanOptions,
    annotated: Path | None = None,
    again: bool = False,
    private: bool = False,
    purpose: str = "",
) -> Outcome:
    if annotated:
        _check_writable(annotated)
    plan = plan_with_notes(paths, options)
    outcome = Outcome(config, _unreadable(plan), purpose=purpose)
    if plan.streams and not config.server:
        make_room(config)
    if private and plan.streams and not config.server:
        _claim([recording for stream in plan.streams for recording in stream], config, purpose)
    if plan.streams and config.is_mesh:
        from roadmesh.cli.sending import send_and_wait

        began = time.monotonic()
        send_and_wait(plan.streams, config, again, private)
        outcome.recordings, outcome.elapsed_s = [r for s in plan.streams for r in s], time.monotonic() - began
    elif plan.streams:
        _process(plan, config, annotated, again, outcome)
    if not config.server:  # A server's ingest keeps what it is sent.
        _keep_video(plan.streams, config)
    return outcome


def _keep_video(streams: Sequence[Sequence[Recording]], config: Config) -> None:
    """After the analysis, which finds what an erasure bars."""
    if kept := [stream for stream in streams if keep_ms(config, stream[0].camera)]:
        from roadmesh.video.uploads import Upload, header_of, segments_of
        from roadmesh.video.vault import Vault

        with open_store(config) as store:
            for stream in kept:
                vault, days_ms = Vault(store.shelves, config), keep_ms(config, stream[0].camera)
                upload = Upload(vault, header_of(stream), days_ms)
                upload.take(segments_of(stream, list(upload.missing)))


def _claim(recordings: Sequence[Recording], config: Config, purpose: str) -> None:
    from roadmesh.access.gate import Gate
    from roadmesh.rpc.local import act_as_local_user

    act_as_local_user(purpose)
    with open_store(config) as store:
        gate = Gate(store, config)
        for one in recordings:
            gate.claim(camera=one.camera, recording=one.id, name=one.path.name, private=True)
            if config.kafka:  # It is about to be registered, and its name may be the case's.
                gate.claims.camera(one.camera, unlisted=True)


def _process(plan: Plan, config: Config, annotated: Path | None, again: bool, outcome: Outcome) -> None:
    from roadmesh.embedded.annotate import annotate
    from roadmesh.embedded.pipeline import open_pipeline
    from roadmesh.inference.models import Models

    lengths_s = [(stream[-1].end_ms - stream[0].start_ms) / 1000 for stream in plan.streams]
    runs = []
    with open_pipeline(config, Models(config)) as pipeline:
        for camera in dict.fromkeys(stream[0].camera for stream in plan.streams):
            pipeline.stages(camera)  # Loads the models, so that the bar's speed leaves that out.
        pipeline.expect(plan.streams)
        rules = Rules(pipeline.store.shelves).refresh()
        for one in (one for stream in plan.streams for one in stream if rules.is_removed(one.id)):
            say(
                f"note: {one.path} was removed; `roadmesh amend {one.id} --restore` lets it back in", "yellow"
            )
        alerts = AlertLog(pipeline.store)
        began, alerts_before = time.monotonic(), alerts.end()
        with VideoProgress(sum(lengths_s)) as progress:
            for stream, length_s in zip(plan.streams, lengths_s, strict=True):
                progress.begin(stream[0].camera, length_s)

                def observe(records: Sequence[Record[Any]], start_ms: int = stream[0].start_ms) -> None:
                    if records and records[-1].topic is TRACKS:
                        progress.reach((records[-1].time_ms - start_ms) / 1000)

                if again:
                    pipeline.store.begin_run([recording.id for recording in stream], "", "")
                run = pipeline.process(stream, observe, need_log=annotated is not None)
                runs.append((run, stream))
                outcome.recordings += stream
                outcome.faults += faults_of(pipeline.log, run, stream)
        outcome.elapsed_s = time.monotonic() - began
        ids = {recording.id for recording in outcome.recordings}
        new = takewhile(lambda alert: int(alert.cursor) > alerts_before, alerts.newest_first())
        outcome.alerts = sum(alert.recording in ids for alert in new)
        if annotated:
            with VideoProgress(sum(lengths_s)) as progress:
                progress.begin(f"drawing {annotated.name}", sum(lengths_s))
                annotate(annotated, pipeline.log, runs, progress.advance, config)


def plan_with_notes(paths: Sequence[Path], options: PlanOptions) -> Plan:
    plan = plan_recordings(paths, options)
    for recording in (recording for stream in plan.streams for recording in stream):
        for note in recording.notes:
            say(f"note: {recording.path}: {note}", style="yellow")
    return plan


def _preview_row(recording: Recording, stream: int) -> dict[str, object]:
    position = recording.place.at(recording.start_ms)
    return {
        "file": str(recording.path),
        "camera": recording.camera,
        "stream": stream,
        "start": format_time(recording.start_ms),
        "start_from": recording.start_from,
        "duration_s": recording.duration_ms / 1000,
        "lat": position.lat,
        "lon": position.lon,
        "position_from": recording.place_from,
    }


def _check_writable(out: Path) -> None:
    """Before hours of work, not after."""
    if out.suffix.lower() != ".mp4":
        raise InputError(f"--annotate: {out} must be named *.mp4")
    if not out.parent.is_dir():
        raise InputError(f"--annotate: the folder {out.parent} does not exist")
    if out.exists() and (out.is_dir() or out.stat().st_size) and not is_annotated(out):
        raise InputError(f"--annotate: {out} exists, and roadmesh did not draw it; choose another name")


def _unreadable(plan: Plan) -> list[Fault]:
    return [Fault(fault.path, fault.reason) for fault in plan.unreadable]


def _list_faults(faults: Sequence[Fault]) -> None:
    for partial, title, style in (
        (True, "Damaged, and read in part:", "yellow"),
        (False, "Could not be read:", "red"),
    ):
        if listed := [fault for fault in faults if fault.partial == partial]:
            say(title, style=style)
            for fault in listed:
                say(f"  {fault.path}: {fault.reason}")
