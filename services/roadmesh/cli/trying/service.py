"""A query on stored history or live cameras, through the watch service, which audits it."""

from typing import Any

from google.protobuf.json_format import MessageToDict

from roadmesh.cli.connecting import connected
from roadmesh.cli.output import say
from roadmesh.cli.trying.printer import Printer, Shown
from roadmesh.config import Config
from roadmesh.domain.period import Period
from roadmesh.domain.times import format_time
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import watch_pb2 as pb
from roadmesh.v1.watch_pb2_grpc import WatchServiceStub


def try_on_service(
    text: str, period: Period | None, camera: str | None, config: Config, purpose: str, printer: Printer
) -> None:
    """With no period, it is live."""
    from roadmesh.watch.standing.service import WatchService

    request = pb.TryQueryRequest(
        text=text, camera=camera, period=period and to_period(period), live=not period
    )
    printer.is_urgent = request.live
    with connected(config, WatchServiceStub, WatchService, purpose) as service:
        for reply in service.TryQuery(request):
            show(reply, printer)


def show(reply: pb.TryQueryResponse, printer: Printer, query: str = "1") -> None:
    for match in reply.matches:
        objects = [Shown(one.id, one.label, one.color, one.plate) for one in match.objects]
        values = {name: _whole(value) for name, value in MessageToDict(match.values).items()}
        printer.row(
            {"time": format_time(match.time_ms), "camera": match.camera or None}, objects, values, query
        )
    if reply.summary:
        say(reply.summary)


def _whole(value: Any) -> Any:
    """A Struct has only doubles, and a count should not print as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
