"""Networks on a CPU, through OpenVINO."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from roadmesh.config import Precision
from roadmesh.domain.boxes import Floats, Image
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.inference.cache import PreparedDetector


class OpenVinoNetwork:
    """Runs pictures side by side, one to a core, so that a result never depends on its batch."""

    def __init__(self, model: Any, precision: str, hint: str) -> None:
        compiled = _core().compile_model(
            model,
            "CPU",
            {
                "PERFORMANCE_HINT": hint,
                "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
                # Several networks and the decoder share the cores.
                "ENABLE_CPU_PINNING": False,
            },
        )
        self.description = f"OpenVINO on the CPU, {precision}"
        self._queue = ov.AsyncInferQueue(compiled)
        self._queue.set_callback(_keep_outputs)
        self.batch_size = 2 * len(self._queue)

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        results: list[list[Floats]] = [[] for _ in images]
        try:
            for image, result in zip(images, results, strict=True):
                self._queue.start_async(np.ascontiguousarray(image[None]), result)
            self._queue.wait_all()
        except RuntimeError as error:
            raise UnavailableError(f"OpenVINO failed: {error}") from error
        return [tuple(result) for result in results]


def detector_network(prepared: PreparedDetector, precision: Precision) -> OpenVinoNetwork:
    offered = [name.lower() for name in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")]
    usable = [name for name in ("int8", "bf16") if name in offered] + ["f32"]
    chosen = usable[0] if precision == "auto" else precision
    if chosen not in usable:
        raise InputError(f"--precision: this processor has no {chosen}; it offers {', '.join(usable)}")
    path = prepared.int8 if chosen == "int8" else prepared.onnx
    try:
        model = _core().read_model(path)
    except RuntimeError:
        raise InputError(f"the cached detector is damaged; delete {prepared.folder} and run again") from None
    return OpenVinoNetwork(model, chosen, "THROUGHPUT")


def text_network(path: Path) -> tuple[OpenVinoNetwork, list[str]]:
    """A PP-OCR model, which wants BGR planes from -1 to 1, and the characters that it can read, if any."""
    model = _core().read_model(path)
    key = ["framework", "character"]
    characters = model.get_rt_info(key).astype(str).split("\n") if model.has_rt_info(key) else []
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).mean(127.5).scale(127.5)
    return OpenVinoNetwork(steps.build(), "f32", "LATENCY"), characters


@cache
def _core() -> Any:
    return ov.Core()


def _keep_outputs(request: Any, result: list[Floats]) -> None:
    result.extend(tensor.data[0].copy() for tensor in request.output_tensors)
