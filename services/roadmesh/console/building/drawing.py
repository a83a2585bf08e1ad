"""A draft as the boxes and wires of a diagram."""

from collections.abc import Mapping
from dataclasses import replace

from roadmesh.console.building.diagram import Box, Diagram, Port, Wire
from roadmesh.console.building.draft import Draft, ports, short
from roadmesh.console.building.editing import written
from roadmesh.console.widgets import dotted
from roadmesh.pipelines.graph import Node
from roadmesh.pipelines.graph.values import FRAME_INFO

_MISFIT = Port("?", "")


def draw(diagram: Diagram, draft: Draft, marks: Mapping[str, tuple[str, str]]) -> None:
    """A mark is a node's word and its tone. Those with none are marked if they are results."""
    marks = dict.fromkeys(draft.pipeline.results, ("result", "")) | dict(marks)
    boxes = {name: _box(node, *marks.get(name, ("", ""))) for name, node in draft.nodes.items()}
    wires = [
        Wire(node.feeds[port], short(node.kind.inputs[port]), node.name, name)
        for node in draft.pipeline.nodes
        for port, name in ports(node).items()
        if node.kind and node.feeds[port]
    ]
    for edge in draft.pipeline.edges:
        if not edge.type:
            source = boxes[edge.source] = replace(
                boxes[edge.source], outputs=boxes[edge.source].outputs or [_MISFIT]
            )
            reader = boxes[edge.target]
            boxes[edge.target] = replace(reader, inputs=list(dict.fromkeys([*reader.inputs, _MISFIT])))
            wires.append(Wire(edge.source, source.outputs[0].name, edge.target, _MISFIT.name))
    diagram.show(list(boxes.values()), wires)


def _box(node: Node, mark: str, tone: str) -> Box:
    types = node.kind.inputs if node.kind else ()
    settings = written(dict(node.parameters), on_one_line=True)[1:-1]
    caption = dotted(node.stage if node.stage != node.name else "", settings)
    return Box(
        node.name,
        caption or (node.kind.description if node.kind else "Unknown stage"),
        [Port(name, types[port]) for port, name in ports(node).items()],
        [Port(short(type), type) for type in node.outputs if type != FRAME_INFO],
        mark,
        tone,
    )
