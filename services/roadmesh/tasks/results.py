"""A task's results, as rows and as files."""

import heapq
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.times import now_ms
from roadmesh.store.results.results import Results
from roadmesh.store.results.rows import Row
from roadmesh.store.tasks import TaskRecord
from roadmesh.tasks.job import Outputs

_COLUMNS = ("time", "camera", "node", "type", "key")
_MAX_FIELDS, _REST = 200, "other fields"


class TaskResults:
    """Making it checks that they can be given whole."""

    def __init__(
        self, results: Results, task: TaskRecord, outputs: Sequence[Outputs], node: str, type: str
    ) -> None:
        names = [one.name for one in task.nodes]
        if node and node not in names:
            raise InputError(f"the pipeline has no node {node[:80]!r}; its nodes are {', '.join(names)}")
        chosen = [node] if node else [one.name for one in task.nodes if one.output]
        made = [
            (name, one.stream, one.nodes[name]) for one in outputs for name in chosen if name in one.nodes
        ]
        types = dict.fromkeys(written for *_, one in made for written in one.types)
        if type and types and type not in types:
            raise InputError(f"no such type is written there: {type[:80]!r}; there is {', '.join(types)}")
        for name, stream, one in made if task.state == "succeeded" else ():
            head = results.about(stream, one.lineage)
            if head is None or head.whole_until_ms <= now_ms():
                raise NotFoundError(
                    f"the results of {name} are not stored: they have expired, or their video was removed"
                )
        self._results, self._outputs, self._chosen = results, outputs, chosen
        self._types = [type] if type else []

    def rows(self, from_ms: int | None = None) -> Iterator[Row]:
        for one in self._outputs:
            of_nodes = (
                self._results.rows(one.stream, one.nodes[name].lineage, name, self._types, from_ms)
                for name in self._chosen
                if name in one.nodes
            )
            yield from heapq.merge(*of_nodes, key=lambda row: row.time_ms)


def json_lines(rows: Iterable[Row]) -> Iterator[str]:
    return (json.dumps(row.as_json()) + "\n" for row in rows)


def sheet(rows: Callable[[], Iterable[Row]]) -> Iterator[str]:
    """Each field of the values has a column. The rows are read twice, since the header comes first."""
    columns = dict.fromkeys(_COLUMNS)
    for row in rows():
        columns |= dict.fromkeys(_cells(row))
        if len(columns) > _MAX_FIELDS:
            columns = dict.fromkeys([*islice(columns, _MAX_FIELDS), _REST])
            break

    def fitted(row: Row) -> dict[str, object]:
        cells = _cells(row)
        rest = {name: cell for name, cell in cells.items() if name not in columns}
        return cells | ({_REST: _flat(rest)} if rest else {})

    return csv_lines(map(fitted, rows()), list(columns))


def _cells(row: Row) -> dict[str, object]:
    cells = row.as_json()
    for name, value in cells.pop("value").items():
        cells[name if cells.get(name, value) == value else f"value {name}"] = _flat(value)
    return cells


def _flat(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
