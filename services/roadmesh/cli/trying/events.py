"""Queries on an event file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from roadmesh.cli.output import say
from roadmesh.cli.trying.printer import Printer
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.events import frames_of, matches_in
from roadmesh.watch.engine.limits import FILE
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language.tree import Clock, Query, attributes
from roadmesh.watch.observation import KINDS, Kind, Lists, Observation

_LABELS_SHOWN = 20

Frames = Iterable[tuple[int, Sequence[Observation]]]


def try_events(
    queries: Mapping[str, Query], path: Path, fps: float, lists: Lists | None, printer: Printer
) -> None:
    if any(query.on_sightings for query in queries.values()):
        raise InputError("--events: an event file has detections and no sightings; use FROM Data_stream")
    engine, survey = Engine(Network(queries, Clock.of_file(fps), lists), FILE), _Survey(queries.values())
    for match in matches_in(engine, survey.passing(frames_of(path))):
        printer.match(match, {"frame": match.tick})
    printer.check(engine.faults, path)
    if survey.unseen and survey.rows:
        say(f"note: no row of {path} has a {' or a '.join(sorted(survey.unseen))}", "yellow")
    if not printer.count:
        labels = f" Its labels include {', '.join(sorted(survey.labels))}." if survey.labels else ""
        say(f"No match among the {counted(survey.rows, 'detection')} in {path}.{labels}")


class _Survey:
    """What may explain why a query found less than its writer hoped."""

    def __init__(self, queries: Iterable[Query]) -> None:
        read = (
            attribute.name for query in queries for attribute in (*attributes(query.where), *query.group_by)
        )
        self.unseen = {name for name in read if KINDS[name] is not Kind.NUMBER}
        self.labels = set[str]()
        self.rows = 0

    def passing(self, frames: Frames) -> Iterator[tuple[int, Sequence[Observation]]]:
        for frame, rows in frames:
            self.rows += len(rows)
            self.unseen = {name for name in self.unseen if not any(getattr(seen, name) for seen in rows)}
            for seen in rows:
                if seen.label and len(self.labels) < _LABELS_SHOWN:
                    self.labels.add(seen.label)
            yield frame, rows
