"""The baseline: what a user would write from tutorials, with the same models and each library's defaults."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
import onnxruntime
import supervision
from rapidocr import RapidOCR
from trackers import ByteTrackTracker

from roadmesh.config import DEFAULT_DETECTOR
from roadmesh.domain.boxes import Floats, Image
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.plates import plate_key
from roadmesh.inference.cache import prepared_detector
from roadmesh.inference.detector import NeuralDetector

_THRESHOLD = 0.7  # DETR's own example.


class _OnnxRuntime:
    description = "ONNX Runtime on the CPU, f32"
    batch_size = 1

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        return [tuple(out[0] for out in self._session.run(None, {"images": image[None]})) for image in images]


class Naive:
    """It gets roadmesh's input size and duplicate suppression, a memory arena and no spinning threads.

    Each saves it time. Without them it would take over half an hour on an older processor.
    """

    def __init__(self) -> None:
        prepared = prepared_detector(DEFAULT_DETECTOR)
        self._detector = NeuralDetector(_OnnxRuntime(prepared.onnx), *prepared.read_manifest())
        self._ocr = RapidOCR(
            params={"Global.log_level": "critical", "EngineConfig.onnxruntime.enable_cpu_mem_arena": True}
        )
        self._detector.detect([np.zeros((720, 1280, 3), np.uint8)])
        self._ocr(np.zeros((200, 300, 3), np.uint8))

    def process(self, video: Path, fps: float, every: int) -> tuple[list[str], float]:
        """Each track's commonest read, from one frame in `every`, and the wall seconds."""
        began = time.perf_counter()
        tracker = ByteTrackTracker(frame_rate=fps / every)
        reads: dict[int, Counter[str]] = defaultdict(Counter)
        with av.open(str(video)) as container:
            for number, frame in enumerate(container.decode(video=0)):
                if number % every == 0:
                    image = frame.to_ndarray(format="bgr24")
                    tracked = tracker.update(self._vehicles(image))
                    for (left, top, right, bottom), track in zip(
                        tracked.xyxy.astype(int), tracked.tracker_id, strict=True
                    ):
                        if track >= 0 and right > left and bottom > top:
                            reads[track].update(self._plates(image[top:bottom, left:right]))
        return [votes.most_common(1)[0][0] for votes in reads.values() if votes], time.perf_counter() - began

    def _vehicles(self, image: Image) -> supervision.Detections:
        found = [
            d for d in self._detector.detect([image])[0] if is_vehicle(d.label) and d.confidence >= _THRESHOLD
        ]
        boxes = np.array([d.box for d in found]).reshape(-1, 4)
        return supervision.Detections(boxes, confidence=np.array([d.confidence for d in found]))

    def _plates(self, crop: Image) -> list[str]:
        lines = self._ocr(crop).txts or ()
        return [
            plate_key(line)
            for line in lines
            if 5 <= len(plate_key(line)) <= 8 and any(map(str.isdigit, line))
        ]
