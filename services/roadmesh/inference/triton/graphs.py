"""ONNX models with the inputs and outputs that the repository declares.

Triton's ONNX Runtime back end refuses a model unless its configuration fixes exactly those dimensions of an
output that ONNX Runtime can work out. So every dimension that is constant is written into the graph.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from roadmesh.inference.plate_head import ALPHABET, FEATURES

_OTHER = "\N{REPLACEMENT CHARACTER}"
_END_OF_LATIN = "\u0250"


def detector_graph(path: Path, queries: int, classes: int) -> tuple[onnx.ModelProto, bool]:
    """The model, and whether it can take several pictures at once."""
    model = onnx.load(path)
    batch, rows, columns, _ = dimensions(model.graph.input[0])
    _take_pictures(model, rows, columns, [])
    _give(model, {"scores": (queries, classes), "boxes": (queries, 4)})
    return model, batch != 1


def appearance_graph(path: Path, size: int) -> onnx.ModelProto:
    model = onnx.load(path)
    _give(model, {"features": (size,)})
    return model


def finder_graph(path: Path) -> onnx.ModelProto:
    model = onnx.load(path)
    _take_pictures(model, -1, -1, _to_planes(model))
    model.graph.node.append(helper.make_node("Identity", [model.graph.output[0].name], ["ink"]))
    _give(model, {"ink": (1, -1, -1)})
    return model


def reader_graph(path: Path) -> tuple[onnx.ModelProto, list[str]]:
    """The model, and its characters as `TextReader` takes them.

    PP-OCR scores 18,710 characters at each step, which is megabytes for one line. Only Latin ones are sent,
    and then the best score of all, which wins only where another script does.
    """
    model = onnx.load(path)
    listed = next(entry.value for entry in model.metadata_props if entry.key == "character")
    characters = ["", *filter(None, listed.split("\n")), " "]
    kept = [i for i, c in enumerate(characters) if c < _END_OF_LATIN or c.upper() in set(ALPHABET)]
    _take_pictures(model, dimensions(model.graph.input[0])[2], -1, _to_planes(model))
    every = model.graph.output[0].name
    model.graph.initializer.append(numpy_helper.from_array(np.array(kept, np.int64), "latin_columns"))
    model.graph.node.extend(
        [
            helper.make_node("Gather", [every, "latin_columns"], ["latin"], axis=2),
            helper.make_node("ReduceMax", [every], ["best"], axes=[2]),
            helper.make_node("Concat", ["latin", "best"], ["scores"], axis=2),
            *(helper.make_node("Identity", [tensor], [name]) for name, (tensor, _) in FEATURES.items()),
        ]
    )
    features = {name: (channels, 1, -1) for name, (_, channels) in FEATURES.items()}
    _give(model, {"scores": (-1, len(kept) + 1), **features})
    return model, [*(characters[i] for i in kept[1:]), _OTHER]


def dimensions(tensor: onnx.ValueInfoProto) -> list[int]:
    """With -1 for a free one, as Triton writes it."""
    return [dimension.dim_value or -1 for dimension in tensor.type.tensor_type.shape.dim]


def _to_planes(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    """PP-OCR wants BGR planes from -1 to 1."""
    model.graph.initializer.append(numpy_helper.from_array(np.array(127.5, np.float32), "mid_grey"))
    return [
        helper.make_node("Transpose", ["floats"], ["planes"], perm=[0, 3, 1, 2]),
        helper.make_node("Sub", ["planes", "mid_grey"], ["centred"]),
        helper.make_node("Div", ["centred", "mid_grey"], ["scaled"]),
    ]


def _take_pictures(model: onnx.ModelProto, rows: int, columns: int, steps: list[onnx.NodeProto]) -> None:
    """Bytes cross the network. They become floats first of all, because TensorRT can do no more with them."""
    graph = model.graph
    nodes = [helper.make_node("Cast", ["images"], ["floats"], to=TensorProto.FLOAT), *steps]
    for node in graph.node:
        node.input[:] = [nodes[-1].output[0] if name == graph.input[0].name else name for name in node.input]
    for node in reversed(nodes):
        graph.node.insert(0, node)
    graph.input[0].CopyFrom(_tensor("images", TensorProto.UINT8, (rows, columns, 3)))


def _give(model: onnx.ModelProto, shapes: dict[str, Sequence[int]]) -> None:
    del model.graph.output[:]
    model.graph.output.extend(_tensor(name, TensorProto.FLOAT, shape) for name, shape in shapes.items())


def _tensor(name: str, kind: int, shape: Sequence[int]) -> onnx.ValueInfoProto:
    named = [size if size > 0 else f"{name}_{axis}" for axis, size in enumerate(shape)]
    return helper.make_tensor_value_info(name, kind, ["batch", *named])
