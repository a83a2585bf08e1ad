"""What a pipeline's nodes gave, in a task or on live cameras."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from roadmesh.console import times
from roadmesh.console.watching.objects import readable
from roadmesh.console.widgets import paged, tag

MOST_SHOWN = 500

_FIRST = ("plate", "label", "color", "confidence", "direction")
_MOST_VALUES, _MOST_CHARS, _MOST_JSON_CHARS = 6, 60, 20_000


class Result(NamedTuple):
    time_ms: int
    camera: str
    node: str
    value: Mapping[str, Any]


def results(found: Sequence[Result], zone: str) -> None:
    paged(found, partial(_rows, zone=zone), 15)


def _rows(found: Sequence[Result], zone: str) -> None:
    with tag("ol", classes="list findings", aria_label="Results"):
        for result in found:
            with tag("li"), tag("details"):
                with tag("summary"):
                    moment = times.local(result.time_ms, zone)
                    tag("time", f"{moment:%Y-%m-%d %H:%M:%S}.{result.time_ms % 1000:03} {moment:%Z}")
                    tag("span", f"{result.camera} · {result.node}", "soft")
                    with tag("span", classes="line"):
                        for name, text in _gist(result.value):
                            with tag("span"):
                                tag("small", f"{name} ")
                                tag("span", text)
                tag("pre", _cut(json.dumps(result.value, ensure_ascii=False), _MOST_JSON_CHARS), "source")


def _gist(value: Mapping[str, Any]) -> list[tuple[str, str]]:
    names = [name for name in value if value[name] not in (None, "", [], {})]
    # A sighting is mostly ids and places, which say little at a glance.
    names = [name for name in _FIRST if name in names] if "revision" in value else sorted(names, key=_rank)
    return [(name, _cut(readable(value[name]), _MOST_CHARS)) for name in names[:_MOST_VALUES]]


def _rank(name: str) -> tuple[int, str]:
    return (_FIRST.index(name) if name in _FIRST else len(_FIRST) + name.endswith("_ms")), name


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
