"""H.264 and HEVC through each GPU path that this machine has, against the CPU."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat
from typing import Any

import av
import numpy as np

from loadtest.clips import COLUMNS, FPS, ROWS, drive_by, pick
from loadtest.harness import show
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.config.triton import Triton
from roadmesh.decode import decode_stage
from roadmesh.decode.choice import cupy_on_gpu
from roadmesh.decode.stage import DecodeStage
from roadmesh.domain.boxes import Image
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.plates import plate_key
from roadmesh.embedded.stages import VISION, vision_stages
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import DEAD_LETTERS, FRAME_INFO, SIGHTINGS, Record
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb

_VEHICLES, _QUICK_VEHICLES = 20, 6
_CAMERAS = 8
_CALLS = 50
_TRITON = "its HOST:PORT in ROADMESH_TEST_TRITON"
# As a camera encodes: a key frame every two seconds, and no B-frames.
_ENCODERS = {
    "h264": ("libx264", {}),
    "hevc": ("libx265", {"x265-params": "bframes=0:scenecut=0:open-gop=0:log-level=none"}),
}
_OPTIONS = {"preset": "veryfast", "crf": "21", "g": str(2 * FPS), "bf": "0", "sc_threshold": "0"}

Records = Sequence[Record[Any]]


def through(stages: Sequence[Stage], segments: Records) -> list[Record[Any]]:
    """What the stages make but for pixels, on this thread and a segment at a time, as of a live camera."""
    workers, made = [Worker(stage) for stage in stages], []
    for segment in segments:
        records = [segment]
        for worker in workers:
            records += [record for batch in worker.feed(records) for record in batch] + worker.flush()
        made += [record for record in records if not record.topic.bulky]
    if letter := next((record.value for record in made if record.topic is DEAD_LETTERS), None):
        raise UnavailableError(f"{letter.stage} gave up on a record: {letter.reason}")
    return made


def final_sightings(records: Records) -> list[pb.SightingRecord]:
    latest = {r.key: r.value for r in records if r.topic is SIGHTINGS and r.marker is None}
    final = (sighting for sighting in latest.values() if sighting.state == pb.SightingRecord.STATE_FINAL)
    return sorted(final, key=lambda sighting: sighting.first_seen_ms)


@dataclass(frozen=True)
class _Way:
    decode: Callable[[], Stage]
    models: Models

    def stages(self) -> list[Stage]:
        return [self.decode(), *vision_stages(Config(), self.models, "", VISION[1:])]

    def cameras(self, segments: Records, stage_count: int) -> float:
        """Seconds of video for each second, with several cameras at once in this process."""
        chains = [self.stages()[:stage_count] for _ in range(_CAMERAS)]
        began = time.perf_counter()
        with ThreadPoolExecutor(_CAMERAS) as threads:
            list(threads.map(partial(through, segments=segments), chains))
        return _CAMERAS * (segments[-1].time_ms - segments[0].time_ms) / 1000 / (time.perf_counter() - began)

    def decode_latency_s(self, segments: Records) -> float:
        """The 95th percentile from a frame's time to its leaving decode, had the segments come live."""
        stage, waits_s = self.decode(), []
        for segment in segments:
            came_ms = max((p.time_us / 1000 for p in segment.value.packets), default=segment.time_ms)
            began = time.perf_counter()
            frames = [r for r in through([stage], [segment]) if r.topic is FRAME_INFO and r.value.columns]
            waits_s += [(came_ms - r.time_ms) / 1000 + time.perf_counter() - began for r in frames]
        return float(np.percentile(waits_s, 95))


def run(quick: bool) -> dict[str, float]:
    if not shutil.which("nvidia-smi"):
        raise InputError("this machine has no NVIDIA GPU, so no GPU path was checked")
    ways = dict(_ways())
    rows, faults = [], []
    figures = _detector_speed(ways["cuda"].models) if "cuda" in ways else {}
    for codec in _ENCODERS:
        segments, expected = _segments(codec, _QUICK_VEHICLES if quick else _VEHICLES), None
        for name, way in ways.items():
            try:
                sightings = final_sightings(through(way.stages(), segments))  # It warms up too.
                plates = sorted(plate_key(sighting.plate) for sighting in sightings if sighting.plate)
                expected = plates if name == "cpu" else expected
                if not plates or plates != expected:
                    faults.append(f"{name} read {plates} in {codec}, and the CPU {expected}")
                found = {"sightings": len(sightings), "plates": len(plates)}
                timed = {"decode_latency_p95_s": way.decode_latency_s(segments)}
                if name != "cpu":
                    way.cameras([*segments[:5], segments[-1]], 2)  # Each size of batch is slow at first.
                    timed["cameras_detected"] = way.cameras(segments, 2)
                    timed["cameras"] = way.cameras(segments, 4)
            except (InputError, UnavailableError) as error:
                faults.append(f"{name} failed on {codec}: {error}")
                continue
            print(f"{name} has run on {codec}: {found | timed}", flush=True)
            rows.append((codec, name, *found.values(), *timed.values()))
            figures |= {f"{key}_{name}_{codec}": value for key, value in (found | timed).items()}
    header = ("", "", "sightings", "plates", "decode latency, s", "cameras: to detect", "to recognize")
    show(f"{_CAMERAS} cameras of 720p at once, in one process, on one GPU", header, rows)
    if len(ways) == 1:
        faults.append("no GPU path is installed; install roadmesh[export,gpu]")
    if faults:
        raise InputError("\n".join(faults))
    latency = "decode_latency_p95_s_{}_h264".format
    if "dali" in ways:
        figures["dali_added_latency_s"] = figures[latency("dali")] - figures[latency("cpu")]
    return figures | {"cameras_per_gpu": max(figures[f"cameras_{name}_h264"] for name in list(ways)[1:])}


def _detector_speed(models: Models) -> dict[str, float]:
    """From the host's pictures to the host's scores, against the same module called plainly in fp16."""
    import torch

    from roadmesh.inference.pretrained import PretrainedDetector

    detector, module = models.detector(DEFAULT_DETECTOR), PretrainedDetector(DEFAULT_DETECTOR).cuda().half()
    pictures = [detector.prepare(frame) for frame in islice(drive_by(pick(1)), detector.batch_size)]

    def plain(batch: Sequence[Image]) -> object:
        with torch.inference_mode():
            return [
                output.cpu() for output in module(torch.stack([torch.as_tensor(p).cuda() for p in batch]))
            ]

    def frames_per_s(call: Callable[[Sequence[Image]], object], count: int) -> float:
        return count / median(repeat(lambda: call(pictures[:count]), number=1, repeat=_CALLS))

    rows = [(n, frames_per_s(detector.network.run, n), frames_per_s(plain, n)) for n in (1, len(pictures))]
    show(f"Frames a second, {detector.network.description}", ("batch", "roadmesh", "plain torch"), rows)
    return {f"detector_speedup_batch_{count}": ours / theirs for count, ours, theirs in rows}


def _ways() -> Iterator[tuple[str, _Way]]:
    pyav, cpu = partial(decode_stage, Config()), Models(Config(device="cpu", precision="f32"))
    dali = partial(decode_stage, Config(decoder="dali", device="cuda"))
    has_dali = bool(find_spec("cupy") and find_spec("nvidia") and find_spec("nvidia.dali"))
    models = Models(Config(device="cuda")) if find_spec("torch") else cpu
    triton = Triton(address=address) if (address := os.environ.get("ROADMESH_TEST_TRITON")) else None
    yield "cpu", _Way(pyav, cpu)
    for name, way, is_there, need in (
        ("cuda", _Way(pyav, models), models is not cpu, "torch"),
        ("cupy", _Way(lambda: DecodeStage(5, cupy_on_gpu()), models), find_spec("cupy"), "CuPy"),
        ("dali", _Way(dali, models), has_dali, "DALI and CuPy"),
        ("triton", _Way(dali if has_dali else pyav, Models(Config(triton=triton))), triton, _TRITON),
    ):
        if is_there:
            yield name, way
        else:
            print(f"{name} is left out: it needs {need}")


def _segments(codec: str, vehicles: int) -> Records:
    encoder, options = _ENCODERS[codec]
    with TemporaryDirectory() as folder:
        with av.open(path := Path(folder, "drive-by.mp4"), "w") as container:
            stream: Any = container.add_stream(encoder, FPS, _OPTIONS | options)
            stream.width, stream.height = COLUMNS, ROWS
            for frame in drive_by(pick(vehicles)):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))
            container.mux(stream.encode())
        (recordings,) = plan_recordings([path], PlanOptions(at=(0, 0), start_ms=1000)).streams
        segments = [record for record in RecordingSource(recordings).read(0) if record]
    for segment in segments:
        segment.value.origin.ClearField("name")  # As of a live camera, which gets one decoding thread.
    return segments
