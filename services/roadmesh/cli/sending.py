"""Takes planned recordings through a mesh, and keeps a person informed."""

import time
from collections.abc import Sequence

from roadmesh.cli.output import say
from roadmesh.cli.progress import VideoProgress
from roadmesh.config import Config
from roadmesh.ingest.recording import Recording
from roadmesh.mesh.sending import open_destination

_POLL_S, _REMIND_S = 0.25, 60


def send_and_wait(streams: Sequence[Sequence[Recording]], config: Config, again: bool, private: bool) -> None:
    """The mesh works on the first streams while the later ones are sent."""
    with open_destination(config, private) as mesh:
        # A server makes recordings private as they are pushed.
        fresh = [stream for stream in streams if again or private or not mesh.has_processed(stream)]
        if len(fresh) < len(streams):
            say(f"Already processed: {sum(map(len, streams)) - sum(map(len, fresh))} of the files")
        lengths_s = [(stream[-1].end_ms - stream[0].start_ms) / 1000 for stream in fresh]
        waiting = {}
        with VideoProgress(sum(lengths_s)) as progress:
            for stream, length_s in zip(fresh, lengths_s, strict=True):
                progress.begin(f"sending {stream[0].camera}", length_s)
                waiting[stream[-1].id] = mesh.send(stream, progress.reach)
        remind_at = 0.0
        while waiting:
            if time.monotonic() >= remind_at:
                say(f"Waiting for the mesh to finish {len(waiting)} of {len(fresh)} streams")
                remind_at = time.monotonic() + _REMIND_S
            time.sleep(_POLL_S)
            for recording, run in mesh.runs(list(waiting)).items():
                if run.finished and run.stream == waiting[recording]:
                    del waiting[recording]
