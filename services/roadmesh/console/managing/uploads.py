"""An upload on its way through the mesh. It goes on when its page is closed."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

from roadmesh import rpc
from roadmesh.console.managing.receiving import Tray
from roadmesh.console.services import QUICK_S
from roadmesh.console.sessions import Session
from roadmesh.console.visit import Visit
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.ingest.recording import Recording
from roadmesh.push import send_recordings
from roadmesh.v1.query_pb2 import RunsRequest

_KEPT = 20

logger = logging.getLogger(__name__)

_uploads: "WeakKeyDictionary[Session, list[Upload]]" = WeakKeyDictionary()


@dataclass
class Upload:
    """One stream."""

    recordings: Sequence[Recording]
    analyse: bool = True
    keep: bool = False
    sent: float = 0
    analysed: float = 0
    """Both are shares, from 0 to 1."""
    stream: str = ""
    is_done: bool = False
    fault: str = ""
    _length_ms: int = field(init=False)

    def __post_init__(self) -> None:
        self._length_ms = max(self.recordings[-1].end_ms - self.recordings[0].start_ms, 1)

    def send(self, visit: Visit, private: bool) -> None:
        @contextmanager
        def connect() -> Iterator[Any]:
            with rpc.translated(visit.services.address):
                yield partial(visit.services.ingest.PushVideo, metadata=visit.metadata)

        def progress(seconds: float) -> None:
            self.sent = min(seconds * 1000 / self._length_ms, 1)

        if self.keep:
            # With the store, which is slow to load.
            from roadmesh.video.uploads import send as keep_recordings

            service: Any = SimpleNamespace(
                KeepVideo=partial(visit.services.video.KeepVideo, metadata=visit.metadata)
            )
            with rpc.translated(visit.services.address):
                keep_recordings(service, self.recordings, private, progress)
        if self.analyse:
            self.stream = send_recordings(connect, self.recordings, progress, private)
        self.sent, self.is_done = 1, not self.analyse

    async def follow(self, visit: Visit) -> None:
        if self.is_done or self.fault or not self.stream:
            return
        request = RunsRequest(recordings=[recording.id for recording in self.recordings])
        found = (await visit.call(visit.services.query.Runs, request, QUICK_S)).runs.values()
        runs = [run for run in found if run.stream == self.stream]
        start_ms = self.recordings[0].start_ms
        reached_ms = max((run.reached_ms for run in runs if run.HasField("reached_ms")), default=start_ms)
        self.is_done = len(runs) == len(self.recordings) and all(run.finished for run in runs)
        self.analysed = 1 if self.is_done else min(max(reached_ms - start_ms, 0) / self._length_ms, 0.99)


def uploads_of(visit: Visit) -> list[Upload]:
    """Those of this log-in, the newest first."""
    return _uploads.setdefault(visit.session, [])


def start(visit: Visit, tray: Tray, new: Sequence[Upload], private: bool) -> None:
    all_of_them = uploads_of(visit)
    all_of_them[:] = [*new, *all_of_them[:_KEPT]]

    def send() -> None:
        for upload in new:
            try:
                upload.send(visit, private)
            except (InputError, UnavailableError) as error:
                upload.fault = str(error).replace(f"{tray.folder}/", "")
            except Exception:
                logger.exception("An upload failed")
                upload.fault = "it failed, and the console's log has the cause"
        tray.empty()

    tray.close()
    threading.Thread(target=send, name="upload", daemon=True).start()
