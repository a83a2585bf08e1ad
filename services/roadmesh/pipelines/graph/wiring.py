"""Orders a pipeline's nodes, and matches their inputs by type."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from roadmesh.pipelines.graph.document import Document
from roadmesh.pipelines.graph.values import (
    DECODE,
    DETECTIONS,
    FRAME_INFO,
    TRACKS,
    Edge,
    Node,
    nearest,
)


def wired(nodes: Mapping[str, Node], document: Document) -> tuple[list[Node], list[Edge]]:
    decoders = [node.name for node in nodes.values() if node.stage == DECODE]
    if nodes and not decoders and all(node.kind for node in nodes.values()):
        document.refuse("a pipeline begins with a node of the stage decode, and this has none", "nodes")
    for name in decoders[1:]:
        document.refuse(f"a pipeline has one decode node, and {decoders[0]} is that", "nodes", name)
    edges: list[Edge] = []
    matched = {name: _matched(node, nodes, decoders, edges, document) for name, node in nodes.items()}
    for node in matched.values():
        _check_tracks(node, matched, document)
    return _ordered(matched, document), edges


def _matched(
    node: Node, nodes: Mapping[str, Node], decoders: list[str], edges: list[Edge], document: Document
) -> Node:
    wanted = node.kind.inputs if node.kind else ()
    feeds = [decoders[0] if type == FRAME_INFO and decoders else "" for type in wanted]
    is_explained = not node.kind  # An input that is at fault is the likely cause of one that is missing.
    for index, name in enumerate(node.inputs):
        place = ("nodes", node.name, "inputs", index)
        if not (source := nodes.get(name)):
            others = [other for other in nodes if other != node.name]
            document.refuse(f"there is no node {name[:63]!r}; {nearest(name, others, 'other nodes')}", *place)
            is_explained = True
            continue
        supplied = []
        for type in source.outputs:
            ports = [port for port, one in enumerate(wanted) if one == type and not feeds[port]]
            if ports:
                feeds[ports[0]] = name
                supplied.append(type)
        if not supplied and FRAME_INFO in wanted and FRAME_INFO in source.outputs:
            supplied.append(FRAME_INFO)
        edges += [Edge(name, node.name, type) for type in supplied or [""]]
        if not supplied and node.kind and source.kind:
            document.refuse(_mismatch(node, source, wanted, feeds), *place)
        is_explained |= not supplied
    for port, type in enumerate(wanted):
        if not feeds[port] and not is_explained and type != FRAME_INFO:
            used = [feed for one, feed in zip(wanted, feeds, strict=True) if one == type]
            givers = [
                n.name for n in nodes.values() if type in n.outputs and n.name not in (node.name, *used)
            ]
            advice = f"add {' or '.join(givers)} to its inputs" if givers else "no other node gives that"
            more = "a second input of " if any(used) else ""
            document.refuse(f"{node.stage} needs {more}{type}; {advice}", "nodes", node.name, "inputs")
            is_explained = wanted.count(type) > 1
    return replace(node, feeds=tuple(feeds))


def _mismatch(node: Node, source: Node, wanted: tuple[str, ...], feeds: list[str]) -> str:
    if not wanted:
        return f"{node.stage} reads the video, and takes no inputs"
    if taken := [(type, feed) for type, feed in zip(wanted, feeds, strict=True) if type in source.outputs]:
        type, givers = taken[0][0], " and ".join(dict.fromkeys(feed for _, feed in taken))
        advice = "; join them with a merge node" if type == DETECTIONS else ""
        return f"{source.name} gives {type}, which {node.stage} already has from {givers}{advice}"
    return f"{source.name} gives {_listed(source.outputs)}, but {node.stage} takes {_listed(wanted)}"


def _listed(types: tuple[str, ...]) -> str:
    return " and ".join(dict.fromkeys(type for type in types if type != FRAME_INFO)) or FRAME_INFO


def _check_tracks(node: Node, nodes: Mapping[str, Node], document: Document) -> None:
    """A track names its detections by their keys, which mean other boxes in another node's output."""
    own, tracker = _feed(node, DETECTIONS), nodes.get(_feed(node, TRACKS))
    if own and tracker and (tracked := _feed(tracker, DETECTIONS)) and tracked != own:
        message = f"{tracker.name} tracks the detections of {tracked}, so read those, and not {own}'s"
        document.refuse(message, "nodes", node.name, "inputs", node.inputs.index(own))


def _feed(node: Node, type: str) -> str:
    return node.feeds[node.kind.inputs.index(type)] if node.kind and type in node.kind.inputs else ""


def _ordered(nodes: Mapping[str, Node], document: Document) -> list[Node]:
    """As they were written, if there is a cycle."""
    before = {name: [n for n in (*node.feeds, *node.inputs) if n in nodes] for name, node in nodes.items()}
    try:
        return [nodes[name] for name in TopologicalSorter(before).static_order()]
    except CycleError as error:
        cycle = error.args[1][:-1]
    first = min(range(len(cycle)), key=lambda index: nodes[cycle[index]].line)
    cycle = [*cycle[first:], *cycle[: first + 1]]
    document.refuse(f"it is in a cycle: {' -> '.join(cycle)}", "nodes", cycle[0], "inputs")
    return list(nodes.values())
