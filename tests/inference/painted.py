"""Small ONNX detectors that find red paint, and say so as each family of real ones would.

Each sees the paint only if it is fed as its family expects, so a wrong scale or channel order finds nothing.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper

from roadmesh.inference.foreign.graph import Graph
from tests.scenes import RED

WIDTH, HEIGHT = 320, 256
CLASSES = "dog,truck,car"
_RGB = np.array(RED[::-1]) / 255
_PAINT = {
    "detr": ((_RGB - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225), 0.4),
    "yolox": (np.array(RED, float), 26),
}


def painted(path, layout, shape=(1, 3, HEIGHT, WIDTH), kind=TensorProto.FLOAT, opset=17, **metadata):
    model = helper.make_model(
        helper.make_graph([], "painted", [helper.make_tensor_value_info("images", kind, shape)], []),
        opset_imports=[helper.make_opsetid("", opset)],
        ir_version=8,
    )
    helper.set_model_props(model, metadata)
    g = Graph(model)
    planes = g.floats("images") if shape[1] == 3 else g("Transpose", g.floats("images"), perm=[0, 3, 1, 2])
    paint, tolerance = (
        (np.array(RED[::-1], float), 26) if kind == TensorProto.UINT8 else _PAINT.get(layout, (_RGB, 0.1))
    )
    distance = _highest(g, g("Abs", g("Sub", planes, paint.reshape(1, 3, 1, 1))), 1)
    mask = g.floats(g("Less", distance, float(tolerance)))
    (left, right, width), (top, bottom, height) = _extent(g, mask, 3), _extent(g, mask, 2)
    found = g("Reshape", _highest(g, _highest(g, mask, 2), 3), [-1, 1, 1])
    corners = g("Concat", left, top, right, bottom, axis=2)
    sides = [g("Sub", right, left), g("Sub", bottom, top)]
    centred = g(
        "Concat",
        *(g("Add", a, g("Div", b, 2.0)) for a, b in zip((left, top), sides, strict=True)),
        *sides,
        axis=2,
    )
    shares = g("Div", centred, g("Concat", width, height, width, height, axis=0))
    for name, tensor in _outputs(g, layout, found, corners, centred, shares).items():
        g.name(tensor, name)
        output = TensorProto.INT64 if name == "labels" else TensorProto.FLOAT
        model.graph.output.append(helper.make_tensor_value_info(name, output, None))
    onnx.save(model, path)
    return path


def _outputs(g, layout, found, corners, centred, shares):
    """The paint is a car, with a score of 0.8. Beside it are a dog, and weaker boxes on the same car."""

    def scored(*scores):
        return g("Mul", found, [[[float(score) for score in scores]]])

    def row(*parts):
        return g("Concat", *parts, axis=2)

    def table(rows, count, filler):
        rest = g("Add", g("Mul", found, 0.0), np.tile(np.array(filler, float), (1, count - len(rows), 1)))
        return g("Concat", *rows, rest, axis=1)

    dog = scored(20, 20, 30, 30)
    if layout in ("detr", "rt-detr"):
        nothing = [-9, -9, -9, 0] if layout == "detr" else [-9, -9, -9]
        car = scored(0, 0, 9 + np.log(4), 0) if layout == "detr" else scored(0, 0, 9 + np.log(4))
        logits = table([g("Add", car, np.array(nothing, float))], 10, nothing)
        return {"logits": logits, "pred_boxes": table([shares], 10, [0.5] * 4)}
    if layout == "yolov8":
        rows = [
            row(g("Add", centred, 2.0), scored(0, 0.5, 0)),
            row(centred, scored(0, 0, 0.8)),
            row(dog, scored(1, 0, 0)),
        ]
        return {"output0": g("Transpose", table(rows, 1680, [300, 200, 9, 9, 0, 0, 0.01]), perm=[0, 2, 1])}
    if layout == "yolov5":
        rows = [row(centred, scored(0.9, 0, 0, 0.8 / 0.9)), row(dog, scored(0.1, 0, 0, 1))]
        return {"output0": table(rows, 5040, [300, 200, 9, 9, 0.01, 0, 0, 1])}
    if layout == "yolox":  # In the cell at column 3 of row 2, at a stride of 16.
        strides = g("Div", centred, 16.0)
        offsets, sides = g("Sub", g.columns(strides, [0, 1]), [3.0, 2.0]), g.columns(strides, [2, 3])
        car = row(offsets, g("Log", g("Max", sides, 0.01)), scored(1, 0, 0, 0.8))
        before = 40 * 32 + 2 * 20 + 3
        return {"output": table([table([], before, [0] * 8), car], 1680 - before + 1, [0] * 8)}
    rows = table([row(scored(5, 5, 35, 35), scored(0.9, 0)), row(corners, scored(0.8, 2))], 30, [0] * 6)
    if layout == "yolov10":
        return {"output0": rows}
    rows = g("Reshape", rows, [-1, 6])
    rows = g("Compress", rows, g("Greater", g("Gather", rows, 4, axis=1), 0.0), axis=0)
    return {
        "boxes": g("Gather", rows, range(4), axis=1),
        "labels": g("Cast", g("Gather", rows, 5, axis=1), to=TensorProto.INT64),
        "scores": g("Gather", rows, 4, axis=1),
    }


def _highest(g, tensor, axis):
    if g.model.opset_import[0].version >= 18:
        return g("ReduceMax", tensor, [axis])
    return g("ReduceMax", tensor, axes=[axis])


def _extent(g, mask, axis):
    """The first and the last edge of the paint along the axis, each (B, 1, 1), and the axis's length."""
    line = g("Reshape", _highest(g, mask, 5 - axis), [0, 1, -1])
    length = g.floats(g("Gather", g("Shape", mask), [axis], axis=0))
    places = g("Range", 0.0, g("Gather", length, 0, axis=0), 1.0)
    last = _highest(g, g("Mul", line, g("Add", places, 1.0)), 2)
    first = g("Sub", length, _highest(g, g("Mul", line, g("Sub", length, places)), 2))
    return g("Min", first, last), last, length
