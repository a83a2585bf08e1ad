"""Networks on a CPU, through OpenVINO."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import cv2
import numpy as np
import openvino as ov

from roadmesh.config import Precision
from roadmesh.domain.arrays import on_host
from roadmesh.domain.boxes import Floats, Image
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.inference.cache import PreparedDetector
from roadmesh.inference.plate_head import FEATURES

_CORES_PER_TEXT_STREAM = 4

# OpenVINO builds its tables of types at their first use, and lets go of the GIL meanwhile. A second thread
# then takes the GIL and waits for the table, for ever. So the first use is here, on one thread.
ov.Tensor(np.zeros(1, ov.Type.f32.to_dtype())).data.copy()
# The networks fill the cores, so the threads of OpenCV would only spin while they wait for one another.
cv2.setNumThreads(1)


class OpenVinoNetwork:
    """Runs pictures side by side, one to a stream, so that a result never depends on its batch.

    All callers queue for the same few requests, which hold the memory.
    """

    def __init__(self, model: Any, precision: str, hint: str, streams: int | None = None) -> None:
        compiled = _core().compile_model(
            model,
            "CPU",
            {
                "PERFORMANCE_HINT": hint,
                "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
                # Several networks and the decoder share the cores.
                "ENABLE_CPU_PINNING": False,
            }
            | ({"NUM_STREAMS": str(streams)} if streams else {}),
        )
        count = compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        self.description = f"OpenVINO on the CPU, {precision}"
        self.batch_size = 2 * count
        self._callers = ThreadPoolExecutor(count, "openvino")
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(count):
            self._idle.put(compiled.create_infer_request())

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        return list(self._callers.map(self._run_one, [on_host(image) for image in images]))

    def _run_one(self, image: Image) -> tuple[Floats, ...]:
        request = self._idle.get()
        try:
            request.start_async(image[None])
            request.wait()
            return tuple(tensor.data[0].copy() for tensor in request.output_tensors)
        except RuntimeError as error:
            raise UnavailableError(f"OpenVINO failed: {error}") from error
        finally:
            self._idle.put(request)


def detector_network(prepared: PreparedDetector, precision: Precision) -> OpenVinoNetwork:
    offered = [name.lower() for name in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")]
    usable = [name for name in ("int8", "bf16") if name in offered] + ["f32"]
    if not prepared.int8.is_file():
        # A user's ONNX file. In bf16, the boxes that it works out in pixels would be several out.
        if precision not in ("auto", "f32"):
            raise InputError(f"--precision {precision}: a registered ONNX model runs only as it was exported")
        usable = ["f32"]
    chosen = usable[0] if precision == "auto" else precision
    if chosen not in usable:
        raise InputError(f"--precision: this processor has no {chosen}; it offers {', '.join(usable)}")
    path = prepared.int8 if chosen == "int8" else prepared.onnx
    try:
        model = _core().read_model(path)
    except RuntimeError:
        raise InputError(f"the cached detector is damaged; delete {prepared.folder} and run again") from None
    return OpenVinoNetwork(model, chosen, "THROUGHPUT")


def float_network(onnx: Path, precision: Precision) -> OpenVinoNetwork:
    """For a model that is not quantised."""
    try:
        model = _core().read_model(onnx)
    except RuntimeError:
        raise InputError(f"the cached model is damaged; delete {onnx.parent} and run again") from None
    return OpenVinoNetwork(model, _float_type(precision), "THROUGHPUT")


def text_network(path: Path, precision: Precision) -> tuple[OpenVinoNetwork, list[str]]:
    """A PP-OCR model, which wants BGR planes from -1 to 1, and the characters that it can read, if any."""
    model = _core().read_model(path)
    key = ["framework", "character"]
    characters = model.get_rt_info(key).astype(str).split("\n") if model.has_rt_info(key) else []
    if characters:
        model.add_outputs([tensor for tensor, _ in FEATURES.values()])
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).mean(127.5).scale(127.5)
    # One camera wants each answer soon, and many cameras must not all queue for one stream.
    streams = max(_core().get_property("CPU", "RANGE_FOR_STREAMS")[1] // _CORES_PER_TEXT_STREAM, 1)
    return OpenVinoNetwork(steps.build(), _float_type(precision), "LATENCY", streams), characters


def _float_type(precision: Precision) -> str:
    has_bf16 = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return "bf16" if has_bf16 and precision != "f32" else "f32"


@cache
def _core() -> Any:
    return ov.Core()
