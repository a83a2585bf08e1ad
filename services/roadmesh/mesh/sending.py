"""Where `roadmesh process` sends recordings when the pipeline is a mesh."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from roadmesh.config import Config
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.ingest.spool import SpoolFullError
from roadmesh.mesh.ingest import start_forwarder
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.placement import VISION
from roadmesh.mesh.stages import load_models, start_stages
from roadmesh.push.recordings import content_of, send_recordings
from roadmesh.query.remote import RemoteQueries
from roadmesh.runtime.kafka.directory import Directory, Listing, Place
from roadmesh.store import Run
from roadmesh.v1.mesh_pb2 import CameraRecord

_POLL_S = 0.25

logger = logging.getLogger(__name__)

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Destination:
    send: Callable[[Sequence[Recording], Progress], str]
    """Returns the stream's id once the mesh has all of it."""
    runs: Callable[[Sequence[str]], Mapping[str, Run]]

    def has_processed(self, recordings: Sequence[Recording]) -> bool:
        runs, content = self.runs([recording.id for recording in recordings]), content_of(recordings)
        return sum(run.finished and run.settings == content for run in runs.values()) == len(recordings)


@contextmanager
def open_destination(config: Config, private: bool) -> Iterator[Destination]:
    """With Kafka and no server, this process is its own ingest, and runs the stages that have no replica."""
    if config.server:
        with RemoteQueries(config.server) as queries:
            yield Destination(partial(send_recordings, config.server, private=private), queries.runs)
        return
    with Parts(config, spool_in="outbox") as parts:
        names = [*(() if parts.admin.replicas(VISION[0]) else VISION)]
        names += [name for name in ("index", "watch") if not parts.admin.replicas(name)]
        if names:
            logger.info("No service runs %s, so this command does", ", ".join(names))
        parts.store.check()
        load_models(parts, names)
        start_stages(parts, names)
        start_forwarder(parts)
        sent: dict[str, str] = {}

        def send(recordings: Sequence[Recording], progress: Progress) -> str:
            sent[stream := _spool(parts, recordings, progress)] = recordings[0].camera
            return stream

        yield Destination(send, lambda ids: {one: run for one in ids if (run := parts.store.run_of(one))})
        for stream, camera in sent.items() if "watch" in names else ():
            _await_watching(parts, camera, stream)


def _await_watching(parts: Parts, camera: str, stream: str) -> None:
    """Watch reads beside index, so it may be behind when the sightings are all stored."""
    with Directory(parts.admin, Place.of(parts.registry.cameras()[camera])) as directory:
        while not directory.listings.get(stream, Listing()).is_finished_by("watch"):
            directory.follow(_POLL_S)


def _spool(parts: Parts, recordings: Sequence[Recording], progress: Progress) -> str:
    source = RecordingSource(recordings)
    if source.camera not in parts.registry.cameras():
        parts.registry.change(lambda cameras: cameras.update({source.camera: CameraRecord()} | cameras))
    feed = parts.spool.recordings(source.camera, [one.id for one in recordings], content_of(recordings))
    for record in filter(None, source.read(feed.next_sequence)):
        while True:
            try:
                feed.add(record.value, record.offset)
                break
            except SpoolFullError:
                time.sleep(_POLL_S)
        progress((record.time_ms - recordings[0].start_ms) / 1000)
    return feed.stream
