"""How each family of detectors gives its boxes. A trial's outputs show whether a model is of that family."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
import onnx
from numpy.typing import NDArray

from roadmesh.domain.errors import InputError
from roadmesh.inference.foreign.description import Layout
from roadmesh.inference.foreign.graph import Graph
from roadmesh.inference.foreign.labels import Labels

_YOLOX_STRIDES = (8, 16, 32)
_CORNERS_TO_CENTRE = [[0.5, 0, -1, 0], [0, 0.5, 0, -1], [0.5, 0, 1, 0], [0, 0.5, 0, 1]]


@dataclass(frozen=True)
class Decoding:
    graph: Graph
    layout: Layout
    outputs: Mapping[str, NDArray[Any]]
    """What the model gave for one picture."""
    size: tuple[int, int]
    """That picture's width and height."""
    labels: Labels
    used: list[int]
    """The classes that roadmesh looks for."""

    def tensors(self) -> tuple[str, str]:
        """(B, N, used) scores from 0 to 1, and (B, N, 4) cxcywh boxes as shares of the picture."""
        decoders: dict[Layout, Callable[[], tuple[str, str]]] = {
            "detr": self._queries,
            "rt-detr": self._queries,
            "yolov10": self._rows,
            "boxes": self._lists,
        }
        return decoders.get(self.layout, self._anchors)()

    def _queries(self) -> tuple[str, str]:
        g, wanted = self.graph, "logits (1, N, classes) and boxes (1, N, 4)"
        tables = [name for name, array in self.outputs.items() if array.ndim == 3]
        boxes = self._one([name for name in tables if self.outputs[name].shape[2] == 4], "box|dets", wanted)
        logits = self._one([name for name in tables if name != boxes], "logit", wanted)
        self._expect(np.abs(self.outputs[boxes]).max() < 2, "boxes that are shares of the picture")
        self._expect(not _are_shares(self.outputs[logits]), "logits, not probabilities")
        # DETR's last column is for "no object".
        self._check_classes(self.outputs[logits].shape[2] - (self.layout == "detr"))
        scores = (
            g("Softmax", g.floats(logits), axis=2)
            if self.layout == "detr"
            else g("Sigmoid", g.floats(logits))
        )
        return g.columns(scores, self.used), g.floats(boxes)

    def _anchors(self) -> tuple[str, str]:
        g, (name, array) = self.graph, next(iter(self.outputs.items()))
        is_v8 = self.layout == "yolov8"
        first, wanted = (4, "(1, 4 + classes, N)") if is_v8 else (5, "(1, N, 5 + classes)")
        self._expect(array.ndim == 3, wanted)
        rows, table = array[0], g.floats(name)
        if is_v8:
            rows, table = rows.T, g("Transpose", table, perm=[0, 2, 1])
        self._expect(first < rows.shape[1] < len(rows), wanted)
        self._expect(_are_shares(rows[:, 4:]), "scores from 0 to 1")
        self._check_classes(rows.shape[1] - first)
        scores, boxes = g.columns(table, [first + index for index in self.used]), g.columns(table, range(4))
        if not is_v8:
            scores = g("Mul", scores, g.columns(table, [4]))
        in_pixels = rows[:, 0].max() > self.size[0] / 4
        if self.layout == "yolox":
            self._expect(not in_pixels, "boxes that are not yet decoded")
            boxes = self._off_grid(boxes, len(rows))
        else:
            self._expect(in_pixels, "boxes in pixels")
        return scores, self._shares(boxes)

    def _off_grid(self, boxes: str, count: int) -> str:
        g, (width, height) = self.graph, self.size
        cells = [(x, y, s) for s in _YOLOX_STRIDES for y in range(height // s) for x in range(width // s)]
        self._expect(len(cells) == count, f"{len(cells)} rows at {width}x{height}")
        grid = np.array(cells, float)
        centres, sides = g("Add", g.columns(boxes, [0, 1]), grid[:, :2]), g("Exp", g.columns(boxes, [2, 3]))
        return g("Mul", g("Concat", centres, sides, axis=2), grid[:, 2:])

    def _rows(self) -> tuple[str, str]:
        g, (name, array) = self.graph, next(iter(self.outputs.items()))
        wanted = "(1, N, 6): corners, score and class"
        self._expect(array.ndim == 3 and array.shape[2] == 6, wanted)
        self._expect(_are_shares(array[..., 4]) and not (array[..., 5] % 1).any(), wanted)
        table = g.floats(name)
        return self._chosen(g.columns(table, range(4)), g.columns(table, [4]), g.columns(table, [5]))

    def _lists(self) -> tuple[str, str]:
        g, wanted = self.graph, "boxes (N, 4), scores (N) and labels (N)"
        boxes = self._one(
            [n for n, a in self.outputs.items() if a.ndim > 1 and a.shape[-1] == 4], "box", wanted
        )
        rest = {
            n: a for n, a in self.outputs.items() if n != boxes and a.size * 4 == self.outputs[boxes].size
        }
        whole = [name for name, array in rest.items() if array.dtype.kind in "iu"]
        classes = self._one(whole or list(rest), "label|class", wanted)
        scores = self._one([name for name in rest if name != classes], "score", wanted)
        self._expect(_are_shares(rest[scores]), "scores from 0 to 1")
        sizes = self.outputs[boxes]
        self._expect(not sizes.any() or sizes.max() > 2, "boxes in pixels")
        parts = ((boxes, 4), (scores, 1), (classes, 1))
        return self._chosen(*(g("Reshape", g.floats(name), [1, -1, width]) for name, width in parts))

    def _chosen(self, corners: str, scores: str, classes: str) -> tuple[str, str]:
        """For a model that has already given each box its class."""
        g = self.graph
        matches = g.floats(g("Equal", g.floats(classes), [float(index) for index in self.used]))
        return g("Mul", scores, matches), self._shares(g("MatMul", corners, _CORNERS_TO_CENTRE))

    def _shares(self, boxes: str) -> str:
        return self.graph("Div", boxes, self.graph.floats(self.graph.sizes(2, 1, 2, 1)))

    def _one(self, names: list[str], words: str, wanted: str) -> str:
        if len(names) > 1:
            names = [name for name in names if any(word in name.lower() for word in words.split("|"))]
        self._expect(len(names) == 1, wanted)
        return names[0]

    def _check_classes(self, count: int) -> None:
        named = self.labels.count or max(self.labels.names) + 1
        if named > count or self.labels.count not in (None, count):
            raise InputError(
                f"read as {self.layout} it has {count} classes, but its labels are for {named}; "
                "check --layout and --labels"
            )

    def _expect(self, holds: Any, wanted: str) -> None:
        if not holds:
            given = ", ".join(f"{n.partition('/')[2]} {array.shape}" for n, array in self.outputs.items())
            raise InputError(f"it gives {given}, and --layout {self.layout} needs {wanted}")


def decoded(decoding: Decoding) -> tuple[str, str]:
    """Its tensors. A refusal names the layouts that would fit."""
    try:
        return decoding.tensors()
    except InputError as error:
        fitting = []
        for layout in get_args(Layout):
            with suppress(InputError):
                replace(decoding, layout=layout, graph=Graph(onnx.ModelProto())).tensors()
                fitting.append(layout)
        raise InputError(f"{error}. It would fit {' or '.join(fitting)}" if fitting else str(error)) from None


def _are_shares(array: NDArray[Any]) -> bool:
    # A quantised model's scores may stray a little.
    return bool(((array >= -0.01) & (array <= 1.01)).all())
