"""Prepares a user's ONNX file, and tries it on a drawn picture before anything relies on it."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import openvino as ov
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from onnx import TensorProto, helper

from roadmesh.domain.boxes import Image
from roadmesh.domain.errors import InputError
from roadmesh.inference.cache import PreparedDetector
from roadmesh.inference.calibration import calibration_picture
from roadmesh.inference.detector import CLEAR_SIGMOID, DetectorSpec
from roadmesh.inference.foreign.description import Description
from roadmesh.inference.foreign.feeding import feed
from roadmesh.inference.foreign.graph import MIN_OPSET, Graph
from roadmesh.inference.foreign.labels import Labels, structured
from roadmesh.inference.foreign.layouts import Decoding, decoded

MAX_BYTES = 2_000_000_000
"""Protobuf's limit, less room for what is added."""
CANDIDATES = 1000
"""A YOLO scores thousands of boxes, about ten to an object. Only the best leave the model."""


def wrap(path: Path, description: Description, labels: Labels | None, prepared: PreparedDetector) -> None:
    model = _load(path)
    labels = labels or _own_labels(model)
    spec = DetectorSpec(list(labels.names.values()), None)
    spec.check_classes("it")
    used = sorted(list(labels.names)[column] for label in spec.labels() for column in spec.columns_of(label))
    onnx.compose.add_prefix(model, "inner/", inplace=True)
    g = Graph(model)
    spec = DetectorSpec(
        classes=[labels.names[index] for index in used],
        size=feed(g, description),
        clear_confidence=DetectorSpec.clear_confidence if description.layout == "detr" else CLEAR_SIGMOID,
        letterbox=description.fit == "letterbox",
    )
    if description.layout == "yolox" and not spec.size:
        raise InputError("--layout yolox needs a --size")
    size = spec.input_size(1280, 720)
    (outputs,) = _trial(model, [size])
    scores, boxes = decoded(Decoding(g, description.layout, outputs, size, labels, used))
    if description.layout in ("detr", "rt-detr"):
        count = next(array.shape[1] for array in outputs.values() if array.shape[2:] == (4,))
    else:
        count, (scores, boxes) = CANDIDATES, _best(g, scores, boxes, len(used))
    del model.graph.output[:]
    for name, tensor, width in (("scores", scores, len(used)), ("boxes", boxes, 4)):
        # By way of the pictures' own shape, since Triton wants a free first axis even for one at a time.
        g.name(g("Reshape", tensor, g.batched(count, width)), name)
        model.graph.output.append(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", count, width])
        )
    # Some models claim to take any size, and take only one.
    _trial(model, [size, spec.input_size(720, 1280)])
    prepared.onnx.write_bytes(model.SerializeToString())
    prepared.write_manifest(spec)


def _load(path: Path) -> onnx.ModelProto:
    too_large = InputError(f"a model may be at most {MAX_BYTES:,} bytes")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    try:
        model = onnx.load(path, "protobuf")
    except DecodeError:
        model = onnx.ModelProto()
    except (onnx.checker.ValidationError, ValueError) as error:
        raise InputError(f"the weights that belong beside it cannot be read: {error}") from None
    if not (model.graph.node and model.graph.output):
        raise InputError(
            "it is not an ONNX model; export the detector to ONNX, or name a Hugging Face folder"
        )
    if sum(len(tensor.raw_data) for tensor in model.graph.initializer) > MAX_BYTES:
        raise too_large
    opset = max((entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")), default=0)
    if opset < MIN_OPSET:
        raise InputError(f"it has opset {opset}; export it with opset {MIN_OPSET} or later")
    model.ir_version = max(model.ir_version, 4)  # Before that, every constant had to be an input too.
    return model


def _own_labels(model: onnx.ModelProto) -> Labels:
    """Ultralytics writes them into its exports."""
    for entry in model.metadata_props:
        if entry.key == "names":
            return structured(entry.value, "the `names` in its metadata")
    raise InputError("it does not name its classes; give --labels")


def _best(g: Graph, scores: str, boxes: str, classes: int) -> tuple[str, str]:
    table = g("Pad", g("Concat", boxes, scores, axis=2), [0, 0, 0, 0, CANDIDATES, 0])
    scores = g.columns(table, range(4, 4 + classes))
    _, places = g.top(g("MatMul", scores, np.ones((classes, 1))), CANDIDATES, axis=1)
    table = g("GatherElements", table, g("Expand", places, [1, 1, 4 + classes]), axis=1)
    return g.columns(table, range(4, 4 + classes)), g.columns(table, range(4))


@lru_cache(8)
def _picture(width: int, height: int) -> Image:
    return calibration_picture(0, width, height)


def _trial(model: onnx.ModelProto, sizes: list[tuple[int, int]]) -> list[dict[str, NDArray[Any]]]:
    core, names = ov.Core(), [output.name for output in model.graph.output]
    try:
        read = core.read_model(model.SerializeToString())
        run = core.compile_model(read, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        results = [run(_picture(*size)[None]).to_tuple() for size in dict.fromkeys(sizes)]
    except Exception as error:  # OpenVINO's front end has kinds of its own.
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        cause = " ".join(line for line in lines if not line.startswith(("Exception from", "Check '")))[:300]
        is_free = not model.graph.input[0].type.tensor_type.shape.dim[1].dim_value
        hint = "; if it takes only one size, give --size" if is_free else ""
        raise InputError(f"OpenVINO cannot run it{hint}: {cause}") from None
    return [dict(zip(names, arrays, strict=True)) for arrays in results]
