"""Reads a pipeline, and finds all that is wrong with it. No model is loaded."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.pipelines.graph.catalogue import Catalogue
from roadmesh.pipelines.graph.document import MAX_BYTES, Document, UnreadableError, as_text
from roadmesh.pipelines.graph.values import Kind, Node, Pipeline, PipelineError, nearest
from roadmesh.pipelines.graph.wiring import wired
from roadmesh.plugins.hosting import ParameterError

MAX_NODES = 32
_MAX_FAULTS, _MAX_DESCRIPTION = 20, 1000
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
_NAME_RULE = "should be at most 63 lower-case letters, digits, - and _, and begin with a letter or digit"


def read(path: Path, catalogue: Catalogue) -> Pipeline:
    try:
        with path.open("rb") as file:
            return check(file.read(MAX_BYTES + 1), catalogue, str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def check(text: str | bytes, catalogue: Catalogue, name: str = "the pipeline") -> Pipeline:
    """`name` is for messages."""
    pipeline = inspect(text, catalogue)
    if pipeline.faults:
        raise PipelineError(name, pipeline.faults)
    return pipeline


def inspect(text: str | bytes, catalogue: Catalogue) -> Pipeline:
    """One with faults has as many nodes and edges as could be read."""
    try:
        document = Document.of(text := as_text(text))
    except UnreadableError as error:
        return Pipeline(text=text if isinstance(text, str) else "", faults=(error.fault,))
    top = _mapping(document, document.value, ("name", "description", "nodes", "results"))
    name, description = top.get("name"), top.get("description", "")
    if not _is_name(name):
        document.refuse(f"the name {_NAME_RULE}" if name else "it needs a name, as in `name: trucks`", "name")
    if not isinstance(description, str) or len(description) > _MAX_DESCRIPTION:
        document.refuse(f"a description is text of at most {_MAX_DESCRIPTION:,} characters", "description")
        description = ""
    given = _nodes(document, top.get("nodes"))
    nodes, edges = wired(
        {key: _node(document, key, body, catalogue) for key, body in given.items()}, document
    )
    results = _results(document, top.get("results"), nodes)
    faults = sorted(dict.fromkeys(document.faults), key=lambda fault: fault.line or 0)[:_MAX_FAULTS]
    name = name if isinstance(name, str) else ""
    return Pipeline(name, description.strip(), text, tuple(nodes), results, tuple(edges), tuple(faults))


def _nodes(document: Document, given: Any) -> dict[str, Any]:
    if not given or not isinstance(given, dict):
        document.refuse(
            "it needs `nodes:`, and under that lines such as `detect: {inputs: [decode]}`", "nodes"
        )
        return {}
    if len(given) > MAX_NODES:
        document.refuse(f"a pipeline may have at most {MAX_NODES} nodes, and this has {len(given)}", "nodes")
        return {}
    return given


def _node(document: Document, name: str, body: Any, catalogue: Catalogue) -> Node:
    place = ("nodes", name)
    if not _is_name(name):
        document.refuse(f"a node's name {_NAME_RULE}", *place)
    count = len(document.faults)
    given = _mapping(document, body, ("stage", "inputs", "parameters"), *place)
    is_legible = len(document.faults) == count  # If not, the rest would be guesses at what was meant.
    stage = str(given.get("stage", name))[:100]
    kind = None
    try:
        kind = catalogue.find(stage)
    except NotFoundError:
        cause = (
            f"there is no stage {stage!r}"
            if "stage" in given
            else "it has no `stage`, and its name is not one"
        )
        if is_legible:
            document.refuse(f"{cause}; {nearest(stage, catalogue.names(), 'stages')}", *place, "stage")
    except InputError as error:
        document.refuse(str(error), *place, "stage")
    inputs = _names(document, given.get("inputs"), *place, "inputs")
    parameters = given.get("parameters", {})
    if kind:
        parameters = _parameters(document, parameters, kind, *place, "parameters")
    parameters = parameters if isinstance(parameters, dict) else {}
    return Node(name, stage, parameters, inputs, document.line(*place), kind if is_legible else None)


def _parameters(document: Document, given: Any, kind: Kind, *place: str) -> dict[str, Any]:
    values = _mapping(document, given, kind.schema.get("properties", ()), *place, what="parameter")
    try:
        checked = kind.validate(values)
    except ParameterError as error:
        is_misspelt = isinstance(given, dict) and any(given[key] and key not in values for key in given)
        for key, cause in error.faults:
            name, *within = key.split(".")
            if name in values or not is_misspelt:  # Or else it is missing only under its right name.
                path = [int(part) if part.isdecimal() else part for part in within]
                document.refuse(f"parameter {name}: {cause[:400]}" if name else cause, *place, name, *path)
        return values
    except InputError as error:
        document.refuse(str(error), *place)
        return values
    return {key: checked.get(key, value) for key, value in values.items()}


def _results(document: Document, given: Any, nodes: list[Node]) -> tuple[str, ...]:
    names, results = [node.name for node in nodes], _names(document, given, "results")
    for index, name in enumerate(results):
        if names and name not in names:
            message = f"results: there is no node {name[:63]!r}; {nearest(name, names, 'nodes')}"
            document.refuse(message, "results", index)
    feeding = {name for node in nodes for name in (*node.inputs, *node.feeds)}
    return results or tuple(name for name in names if name not in feeding)


def _mapping(
    document: Document, given: Any, keys: Collection[str], *place: str, what: str = "key"
) -> dict[str, Any]:
    """Its known keys. One with no value has its default."""
    if not isinstance(given, Mapping | None):
        subject = "parameters" if what == "parameter" else "it"
        document.refuse(f"{subject} should be lines of `key: value`, with a space after each colon", *place)
        return {}
    for key in given or {}:
        if key not in keys:
            document.refuse(f"unknown {what} {key[:63]!r}; {nearest(key, keys, what + 's')}", *place, key)
    return {key: value for key, value in (given or {}).items() if key in keys and value is not None}


def _names(document: Document, given: Any, *place: str) -> tuple[str, ...]:
    names = given.replace(",", " ").split() if isinstance(given, str) else given or []
    if not isinstance(names, list) or len(names) > MAX_NODES or not all(isinstance(n, str) for n in names):
        document.refuse(f"{place[-1]} should be a list of nodes, such as [decode, detect]", *place)
        return ()
    for index, name in enumerate(names):
        if name in names[:index]:
            document.refuse(f"{place[-1]}: {name[:63]} is given twice", *place, index)
    return tuple(dict.fromkeys(names))


def _is_name(name: Any) -> bool:
    return isinstance(name, str) and _NAME.fullmatch(name) is not None
