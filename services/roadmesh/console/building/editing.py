"""Changes one value in a pipeline's YAML, and leaves the other lines and their comments as they are."""

import json
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import yaml

from roadmesh.config.loader import Loader
from roadmesh.domain.errors import InputError
from roadmesh.pipelines.graph.document import Document, UnreadableError


class _Dumper(yaml.SafeDumper):
    """Values are text, as `Loader` leaves them, so 2 needs no quotes."""

    yaml_implicit_resolvers = Loader.yaml_implicit_resolvers


_Dumper.add_representer(
    list, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)
)
for _scalar in (bool, int, float):
    _Dumper.add_representer(_scalar, lambda dumper, value: dumper.represent_str(json.dumps(value)))


def value_of(text: str) -> Any:
    try:
        document = Document.of(text)
    except UnreadableError as error:
        raise InputError(error.fault.message) from None
    if document.faults:
        raise InputError(document.faults[0].message)
    return document.value


def written(value: Any, on_one_line: bool = False) -> str:
    style: Any = {
        "default_flow_style": on_one_line,
        "sort_keys": False,
        "allow_unicode": True,
        "width": 10**6,
    }
    return str(yaml.dump(value, Dumper=_Dumper, **style)).removesuffix("...\n").rstrip("\n")


def put(text: str, path: Sequence[str], value: Any) -> str:
    """None removes it."""
    wanted = _with(value_of(text), path, value)
    with suppress(yaml.YAMLError, InputError):
        if value_of(spliced := _spliced(text, path, wanted)) == wanted:
            return spliced
    # It is JSON, or an alias shares the value.
    return written(wanted) + "\n"


def rekeyed(text: str, section: str, old: str, new: str) -> str:
    """Renames a key under a top-level one."""
    wanted = value_of(text)
    wanted[section] = {new if key == old else key: body for key, body in wanted[section].items()}
    with suppress(yaml.YAMLError, InputError):
        root = yaml.compose(text, Loader)
        holder = _pair(root, section) if root else None
        if holder and (pair := _pair(holder[1], old)):
            spliced = text[: pair[0].start_mark.index] + written(new) + text[pair[0].end_mark.index :]
            if value_of(spliced) == wanted:
                return spliced
    return written(wanted) + "\n"


def _with(whole: Any, path: Sequence[str], value: Any) -> dict[str, Any]:
    changed = dict(whole) if isinstance(whole, dict) else {}
    changed[path[0]] = _with(changed.get(path[0]), path[1:], value) if path[1:] else value
    if changed[path[0]] is None:
        del changed[path[0]]
    return changed


def _spliced(text: str, path: Sequence[str], wanted: dict[str, Any]) -> str:
    mapping = yaml.compose(text, Loader)
    if mapping is None or not _is_block(mapping):
        return text
    while (pair := _pair(mapping, path[0])) and path[1:] and _is_block(pair[1]) and wanted[path[0]]:
        mapping, wanted, path = pair[1], wanted[path[0]], path[1:]
    key, indent = path[0], " " * mapping.value[0][0].start_mark.column
    if key not in wanted:
        start = text.rfind("\n", 0, pair[0].start_mark.index) + 1 if pair else 0
        return text[:start] + text[_line_end(text, pair[1]) + 1 :] if pair else text
    if pair and isinstance(pair[1], yaml.MappingNode) and pair[1].flow_style and pair[1].value:
        entry = f"{written(key)}: {written(wanted[key], on_one_line=True)}"
    else:
        entry = textwrap.indent(written({key: wanted[key]}), indent).lstrip()
    if pair:
        return text[: pair[0].start_mark.index] + entry + text[_end(text, pair[1]) :]
    end = _line_end(text, mapping)
    return f"{text[:end]}\n{indent}{entry}{text[end:]}"


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode) and not node.flow_style


def _pair(mapping: yaml.Node, key: str) -> tuple[yaml.Node, yaml.Node] | None:
    return next((pair for pair in mapping.value if pair[0].value == key), None)


def _end(text: str, node: yaml.Node) -> int:
    """A block's own end lies after the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _line_end(text: str, node: yaml.Node) -> int:
    return f"{text}\n".index("\n", _end(text, node))
