"""`roadmesh amend`."""

from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli import recordings
from roadmesh.cli.confirming import DryRun, Yes, confirm
from roadmesh.cli.connecting import utf8
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import emit, say
from roadmesh.cli.scope import From, To, period_of
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position
from roadmesh.domain.plurals import counted
from roadmesh.domain.shifts import parse_shift
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import privacy_pb2 as pb
from roadmesh.v1.query_pb2 import Corner

_VERBS = {"remove": "remove", "shift_ms": "re-time", "position": "re-position"}


def amend(
    recording: Annotated[
        str | None,
        typer.Argument(metavar="[RECORDING]", help="A video or imported file, its name, or its id."),
    ] = None,
    camera: Annotated[
        str | None,
        typer.Option(metavar="ID", callback=utf8, help="Amend this camera, or say whose RECORDING is meant."),
    ] = None,
    start: From = None,
    end: To = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Delete its sightings, and keep them out.")
    ] = False,
    shift: Annotated[
        str | None, typer.Option(metavar="TIME", help="Add this to every time, such as -1h or 2d3h15m.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="LAT,LON", help="Move its sightings here.")] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Let what was removed come in again.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the recordings and imports.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Removes, re-times or re-positions a recording, an import or a period of a camera."""
    config = settings(config_file, server, data=data, timezone=timezone)
    if sum((remove, shift is not None, at is not None, restore, listing)) != 1:
        raise InputError("give one of --remove, --shift, --at, --restore and --list")
    if listing:
        with recordings.open_privacy(config) as service:
            rows = map(recordings.recording_row, recordings.listed(service, camera))
            emit(rows, as_json, recordings.COLUMNS, "No recording or import has been taken in.")
        return
    if not (recording or camera):
        raise InputError("name a recording or a --camera; `roadmesh amend --list` shows the recordings")
    request = _change(remove, shift, at)
    request.period.CopyFrom(to_period(period_of(config, start, end, False)))
    with recordings.open_privacy(config, purpose) as service:
        if recording:
            request.recording = recordings.recording_id(service, recording, camera)
        else:
            request.camera = camera or ""
        if remove and not (yes or dry_run):
            request.dry_run = True
            confirm(f"This deletes {counted(service.Amend(request).sightings)}.")
        request.dry_run = dry_run
        reply = service.Amend(request)
    if as_json:
        source = {"recording": request.recording or None, "camera": request.camera or None}
        outcome = {"sightings": reply.sightings, "repeated": reply.repeated, "dry_run": dry_run}
        emit([source | outcome], as_json, ())
    say(_outcome(request, reply))


def _change(remove: bool, shift: str | None, at: str | None) -> pb.AmendRequest:
    if shift is not None:
        with blame("--shift"):
            return pb.AmendRequest(shift_ms=parse_shift(shift))
    if at is not None:
        with blame("--at"):
            lat, lon = parse_position(at)
        return pb.AmendRequest(position=Corner(lat=lat, lon=lon))
    return pb.AmendRequest(remove=True) if remove else pb.AmendRequest(restore=True)


def _outcome(request: pb.AmendRequest, reply: pb.AmendResponse) -> str:
    if request.restore:
        again = "`roadmesh process`" if request.recording else "`roadmesh process --again`"
        lifted = "The removal would be lifted" if request.dry_run else "The removal is lifted"
        return f"{lifted}. Run {again} or `import` on the input to bring its sightings back."
    if reply.repeated and not reply.sightings:
        further = " To shift it further, give another amount." if request.shift_ms else ""
        return f"This was done before, and is not done twice.{further}"
    verb = _VERBS[request.WhichOneof("change") or ""]
    done = f"This would {verb}" if request.dry_run else f"{verb.capitalize().removesuffix('e')}ed"
    return f"{done} {counted(reply.sightings)}."
