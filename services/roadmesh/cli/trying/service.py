"""A query on stored history or live cameras, through the watch service, which audits it."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.json_format import MessageToDict

from roadmesh.cli.output import say
from roadmesh.cli.queries import open_watch
from roadmesh.cli.trying.printer import Printer, Shown
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.period import Period
from roadmesh.domain.times import format_time
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import watch_pb2 as pb


def try_on_service(
    text: str, period: Period | None, camera: str | None, config: Config, purpose: str, printer: Printer
) -> None:
    """With no period, it is live."""
    if not period and config.kafka and not config.server:
        raise InputError(
            "--live: on Kafka, the mesh's watch service reads the cameras; give --server HOST:PORT"
        )
    request = pb.TryQueryRequest(
        text=text, camera=camera, period=to_period(period) if period else None, live=not period
    )
    printer.is_urgent = request.live
    with open_watch(config, purpose) as service:
        for number, reply in enumerate(service.TryQuery(request)):
            if request.live and not number:
                say(f"Watching {config.server.address if config.server else config.data}. Ctrl-C stops.")
            for match in reply.matches:
                show(match, {"time": format_time(match.time_ms), "camera": match.camera or None}, printer)
            if reply.summary:
                say(reply.summary)


def show(match: pb.Match, place: Mapping[str, object], printer: Printer, query: str = "1") -> None:
    objects = [Shown(one.id, one.label, one.color, one.plate) for one in match.objects]
    values = MessageToDict(match.values)
    # A Struct keeps no order.
    printer.row(place, objects, {name: _whole(values[name]) for name in printer.columns(query)}, query)


def _whole(value: Any) -> Any:
    """A Struct has only doubles, and a count should not print as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
