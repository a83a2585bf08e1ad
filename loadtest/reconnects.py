"""Memory, threads and descriptors of `roadmesh serve`, while its camera drops again and again. Linux only."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

from loadtest import traffic
from loadtest.harness import show
from loadtest.link import Link
from loadtest.rig import note, own_stack, require
from loadtest.rtsp import Publisher
from roadmesh.client import Client
from roadmesh.mesh.placement import PIPELINE
from stack.service import Service

_CLIP_S, _FPS = 30, 10
_CONNECTED_S = 2.5  # Longer than from one key frame to the next, so that every connection gives video.
_FIGURES = ("rss_mb", "threads", "descriptors")


def run(quick: bool) -> dict[str, float]:
    drops = 60 if quick else 200
    samples: list[tuple[float, int, int]] = []
    with own_stack() as stack, ExitStack() as running:
        stack.mediamtx.start()
        clip = traffic.film(stack.folder / "road.mp4", traffic.passes(_CLIP_S, "drops"), _CLIP_S, _FPS)
        (config := stack.folder / "roadmesh.yaml").write_text("detector: background\n")
        service = Service(stack.folder, ",".join([*PIPELINE, "query", "control"]), config)
        running.callback(service.kill)
        service.start()
        process = service.process()

        def answers(chunks: Iterator[bytes]) -> Iterator[bytes]:
            end_s = time.monotonic() + _CONNECTED_S
            while time.monotonic() < end_s and (chunk := next(chunks, None)):
                yield chunk
            assert process
            samples.append((process.memory_info().rss / 2**20, process.num_threads(), process.num_fds()))

        running.enter_context(Publisher(clip, stack.mediamtx.rtsp_url("gate"), loop=True))
        link = running.enter_context(Link(stack.mediamtx.address, answers))
        client = running.enter_context(Client(service.address))
        client.register_camera("gate", url=f"rtsp://{link.address}/gate", at=(50, 8))
        note(f"the camera is registered, and drops {drops} times")
        require(f"{drops} drops", lambda: len(samples) >= drops, 3 * drops * _CONNECTED_S)
        sightings = sum(1 for _ in client.sightings())

    # The first twenty see the models warm up.
    early, late = (
        [median(one) for one in zip(*part, strict=True)] for part in (samples[20:40], samples[-20:])
    )
    rows = zip(_FIGURES, early, late, strict=True)
    show(f"{drops} drops, {sightings} sightings", ("median", "drops 21 to 40", "the last 20"), rows)
    growths = {
        f"{name}_growth": b / a for name, a, b in zip(("rss", *_FIGURES[1:]), early, late, strict=True)
    }
    return {"drops": drops, "sightings": sightings, "rss_mb": late[0], **growths}
