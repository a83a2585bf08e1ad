"""What every search command shares: its options, the call, and printing or exporting the answer."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from roadmesh.cli import options as shared
from roadmesh.cli import scope
from roadmesh.cli.connecting import connected
from roadmesh.cli.files import save
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import Row, emit, say
from roadmesh.domain.area import WORLD
from roadmesh.domain.errors import InputError
from roadmesh.domain.outlines import parse_outline
from roadmesh.domain.period import ALWAYS
from roadmesh.query.exports.answer import CUT_SHORT, Answer
from roadmesh.query.exports.tables import gap_row
from roadmesh.rpc.messages import to_area, to_period
from roadmesh.v1 import query_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.config import Config
    from roadmesh.v1.query_pb2_grpc import QueryServiceStub

_FORMATS = {
    ".csv": pb.ExportRequest.FORMAT_CSV,
    ".geojson": pb.ExportRequest.FORMAT_GEOJSON,
    ".gpx": pb.ExportRequest.FORMAT_GPX,
}
_GAPS_SHOWN = 5


class Asking:
    def __init__(
        self,
        area: scope.AnyArea = None,
        polygon: Annotated[
            str | None,
            typer.Option(
                metavar="CORNERS", help="In place of --area: 'LAT,LON LAT,LON …', or a GeoJSON file."
            ),
        ] = None,
        start: scope.From = None,
        end: scope.To = None,
        present: scope.Present = False,
        export: Annotated[
            Path | None, typer.Option(metavar="FILE", help="Write a .csv, .geojson or .gpx file instead.")
        ] = None,
        purpose: shared.Purpose = "",
        timezone: shared.Timezone = None,
        data: shared.Data = None,
        server: shared.ServerAddress = None,
        config_file: shared.ConfigFile = None,
        as_json: shared.Json = False,
    ) -> None:
        self.config = settings(config_file, server, data=data, timezone=timezone)
        if area is not None and polygon is not None:
            raise InputError("give --area or --polygon, not both")
        self.area = scope.area_of(area)
        if polygon is not None:
            with blame("--polygon"):
                self.area = parse_outline(polygon)
        self.has_area = (area, polygon) != (None, None)
        self.period = scope.period_of(self.config, start, end, present)
        if export and export.suffix.lower() not in _FORMATS:
            raise InputError(f"--export: {export} must be named *.csv, *.geojson or *.gpx")
        self.export, self.purpose, self.as_json = export, purpose, as_json

    @property
    def scope(self) -> dict[str, Any]:
        """The fields that the requests of all searches have."""
        return {"area": to_area(self.area), "period": to_period(self.period)}

    def show(
        self,
        request: Any,
        columns: Sequence[str],
        nothing: str = "",
        rows: Callable[[Answer], Iterator[Row]] = Answer.rows,
    ) -> None:
        """`nothing` begins the message for an empty answer."""
        question = type(request).__name__.removesuffix("Request")
        with open_query(self.config, self.purpose) as query:
            if self.export:
                coverage = _save(query, question.lower(), request, self.export)
            else:
                reply = getattr(query, question)(request)
                answer = Answer(question.lower(), reply if isinstance(reply, Iterator) else [reply])
                emit(rows(answer), self.as_json, columns, nothing and self.advice(nothing))
                coverage = answer.coverage
                if answer.more:
                    say(CUT_SHORT, style="yellow")
        warn_of_gaps(coverage)

    def advice(self, subject: str) -> str:
        """Says that nothing was found, and what to try."""
        advice = []
        if self.area != WORLD:
            advice.append("Try a wider --area, and check that latitudes come first.")
        if (self.period.from_ms, self.period.to_ms) != (ALWAYS.from_ms, ALWAYS.to_ms):
            earlier = "" if self.period.present else ", or --present for vehicles that arrived before it"
            advice.append(f"Try a longer period{earlier}.")
        return " ".join(
            [f"{subject}.", *(advice or ["`roadmesh sightings` with no filter lists all that is stored."])]
        )


def search_command(function: Callable[..., None]) -> Callable[..., None]:
    """Gives a command Asking's options, in place of its first parameter."""
    own = list(inspect.signature(function).parameters.values())[1:]
    common = inspect.signature(Asking).parameters

    @wraps(function)
    def command(**options: Any) -> None:
        function(Asking(**{name: options.pop(name) for name in common}), **options)

    parameters = [*own, *common.values()]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def open_query(config: "Config", purpose: str) -> AbstractContextManager["QueryServiceStub"]:
    from roadmesh.query.service import QueryService
    from roadmesh.v1.query_pb2_grpc import QueryServiceStub

    return connected(config, QueryServiceStub, QueryService, purpose)


def _save(query: "QueryServiceStub", question: str, request: Any, path: Path) -> pb.Coverage:
    parts = query.Export(pb.ExportRequest(format=_FORMATS[path.suffix.lower()], **{question: request}))
    first = next(parts)
    save(path, (part.data for part in chain([first], parts)))
    say(f"Wrote {path}")
    return first.coverage


def warn_of_gaps(coverage: pb.Coverage) -> None:
    """On standard error, so that it reaches those who read JSON too."""
    if coverage.gaps or coverage.hidden_sources or not coverage.cameras:
        say(coverage.summary, style="yellow")
    # The summary has said where an open period begins and ends.
    gaps = [gap for gap in map(gap_row, coverage.gaps) if gap["camera"] or (gap["from"] and gap["to"])]
    for gap in gaps[:_GAPS_SHOWN]:
        ends = " ".join(f"{word} {gap[end]}" for word, end in (("from", "from"), ("until", "to")) if gap[end])
        say(f"  {gap['reason']}: {gap['camera'] or 'any camera'} {ends}".rstrip())
    if (rest := len(gaps) + coverage.gaps_left_out - _GAPS_SHOWN) > 0:
        say(f"  and {rest:,} more; `roadmesh coverage` lists them")
