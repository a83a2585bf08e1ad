"""Adds nodes to an ONNX graph. Use only operators whose form is the same in every opset from 11 on."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

MIN_OPSET = 11


class Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self._count = 0

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs are names of tensors, or constants. It gives the name of the output."""
        return self._node(operator, inputs, 1, attributes)[0]

    def name(self, tensor: str, name: str) -> None:
        self.model.graph.node.append(helper.make_node("Identity", [tensor], [name]))

    def floats(self, tensor: str) -> str:
        return self("Cast", tensor, to=TensorProto.FLOAT)

    def columns(self, tensor: str, which: Any) -> str:
        """Of a (B, N, C) tensor."""
        return self("Gather", tensor, list(which), axis=2)

    def top(self, tensor: str, count: int, axis: int) -> list[str]:
        """The highest values, and their places."""
        return self._node("TopK", (tensor, [count]), 2, {"axis": axis})

    def sizes(self, *axes: int) -> str:
        """Of the pictures, which are (B, H, W, 3)."""
        return self("Gather", self("Shape", "images"), list(axes), axis=0)

    def batched(self, *sizes: int) -> str:
        """The shape (B, *sizes)."""
        return self("Concat", self.sizes(0), list(sizes), axis=0)

    def _node(self, operator: str, inputs: Any, outputs: int, attributes: dict[str, Any]) -> list[str]:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        made = [self._fresh() for _ in range(outputs)]
        self.model.graph.node.append(helper.make_node(operator, names, made, **attributes))
        return made

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), self._fresh()
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self.model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def _fresh(self) -> str:
        self._count += 1
        return f"roadmesh/{self._count}"
