"""A pipeline drawn as a graph."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import inf

from nicegui import ui

from roadmesh.console.building.arranging import NODE_HEIGHT_PX, arranged

_LEAST_WIDTH_PX, _PORT_PX = 172, 88


@dataclass(frozen=True)
class Port:
    name: str
    type: str
    """Empty at an end of a wire that fits nowhere."""


@dataclass(frozen=True)
class Box:
    name: str
    caption: str
    inputs: Sequence[Port] = ()
    outputs: Sequence[Port] = ()
    mark: str = ""
    tone: str = ""
    """As a badge's."""


@dataclass(frozen=True)
class Wire:
    source: str
    output: str
    reader: str
    input: str


class Diagram(ui.element, component="diagram.js"):
    """It raises `choose` with a node's name, and if it is editable, `connect` with a `Wire`'s fields."""

    def __init__(self, editable: bool = False) -> None:
        super().__init__()
        self.props.update(editable=editable, chosen="", node_height=NODE_HEIGHT_PX)
        self.show([], [])

    def choose(self, name: str) -> None:
        self.props["chosen"] = name

    def show(self, boxes: Sequence[Box], wires: Sequence[Wire]) -> None:
        widths = {
            box.name: max(_LEAST_WIDTH_PX, _PORT_PX * len(box.inputs), _PORT_PX * len(box.outputs))
            for box in boxes
        }
        places = arranged(widths, [(wire.source, wire.reader) for wire in wires])
        arrivals = {}
        for wire in wires:
            way = [places.tops[wire.source], *places.passes[wire.source, wire.reader]]
            arrivals[wire.reader, wire.input] = way[-1][0]

        def untangled(box: Box) -> Box:
            """Its inputs lie in the order in which their wires arrive."""
            return replace(
                box, inputs=sorted(box.inputs, key=lambda port: arrivals.get((box.name, port.name), inf))
            )

        self.props.update(
            boxes=[
                asdict(untangled(box)) | {"top": places.tops[box.name], "width": widths[box.name]}
                for box in boxes
            ],
            wires=[asdict(wire) | {"passes": places.passes[wire.source, wire.reader]} for wire in wires],
            size=[places.width_px, places.height_px],
        )
