"""Prints matches as they come, since a video or a camera may give them for hours."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from roadmesh.cli.output import printable
from roadmesh.domain.errors import InputError
from roadmesh.watch.engine.logic import columns
from roadmesh.watch.language.tree import Query
from roadmesh.watch.observation import Match

_INTEGER = re.compile("0|-?[1-9][0-9]{0,99}")


class Shown(NamedTuple):
    id: str
    label: str | None
    color: str | None
    plate: str | None


class Printer:
    def __init__(self, as_json: bool, queries: Mapping[str, Query]) -> None:
        self._as_json, self._queries = as_json, queries
        self.count = 0
        self.is_urgent = False
        """Whether each line is flushed."""

    def columns(self, query: str) -> list[str]:
        return [column.name for column in self._queries[query].columns]

    def match(self, match: Match, place: Mapping[str, Any]) -> None:
        objects = [Shown(seen.id, seen.label, seen.color, seen.plate_text) for seen in match.objects]
        values = match.totals or columns(self._queries[match.query], match.objects)
        self.row(place, objects, values, match.query)

    def row(
        self, place: Mapping[str, Any], objects: Sequence[Shown], values: Mapping[str, Any], query: str = "1"
    ) -> None:
        self.count += 1
        if len(self._queries) > 1:
            place = {"query": int(query), **place}
        if self._as_json:
            ids = [int(one.id) if _INTEGER.fullmatch(one.id) else one.id for one in objects]
            line = json.dumps({**place, "objects": ids, **values})
        else:
            where = (
                _text(value) if name == "time" else f"{name} {_text(value)}"
                for name, value in place.items()
                if value is not None and name not in values
            )
            what = ", ".join(" ".join(filter(None, (o.color, o.label, f"#{o.id}", o.plate))) for o in objects)
            fields = (f"{name}={_text(value)}" for name, value in values.items())
            line = printable("  ".join(filter(None, (*where, what, *fields))))
        print(line, flush=self.is_urgent)

    def check(self, faults: Mapping[str, str], source: object) -> None:
        """Raises the engine's faults, if it has any."""
        reasons = [
            f"{f'query {key}' if len(self._queries) > 1 else 'the query'} was stopped, as {reason}"
            for key, reason in faults.items()
        ]
        if reasons:
            raise InputError(f"{source}: {'; '.join(reasons)}")


def _text(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, float):
        return repr(round(value, 6)).removesuffix(".0")
    return "-" if value is None else str(value)
