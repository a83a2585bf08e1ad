"""`roadmesh holds`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.confirming import Yes, confirm
from roadmesh.cli.connecting import utf8
from roadmesh.cli.files import Out, check_new, save_zip
from roadmesh.cli.filters import plate_text
from roadmesh.cli.options import settings
from roadmesh.cli.output import emit, say
from roadmesh.cli.recordings import open_privacy, recording_id
from roadmesh.cli.scope import AnyArea, From, To, area_of, period_of
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.rpc.messages import to_area, to_period
from roadmesh.v1 import privacy_pb2 as pb

app = typer.Typer(help="Keeps evidence past its retention.", no_args_is_help=True)

_Name = Annotated[str, typer.Argument(metavar="NAME", callback=utf8, help="Such as a case number.")]
_COLUMNS = ("name", "sightings", "alerts", "created", "user", "purpose")


@app.command()
def add(
    name: _Name,
    plate: Annotated[str | None, typer.Option("--plate", metavar="PLATE", help="Only this plate's.")] = None,
    recording: Annotated[
        str | None, typer.Option(metavar="FILE", help="A video or imported file, its name, or its id.")
    ] = None,
    camera: Annotated[str | None, typer.Option(metavar="ID", callback=utf8, help="Only this one's.")] = None,
    area: AnyArea = None,
    start: From = None,
    end: To = None,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Copies the vehicles present in a period, with their crops and alerts, to a new or an existing hold."""
    if "" in (plate, recording, camera):
        raise InputError("--plate, --recording and --camera must not be empty")
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.CreateHoldRequest(
        name=name,
        plate=plate_text(plate or ""),
        camera=camera,
        area=None if area is None else to_area(area_of(area)),
        period=to_period(period_of(config, start, end, present=True)),
    )
    with open_privacy(config, purpose) as service:
        if recording:
            request.recording = recording_id(service, recording, None)
        _show([service.CreateHold(request).hold], as_json)


@app.command("list")
def list_(
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lists the holds."""
    with open_privacy(settings(config, server, data=data)) as service:
        _show(service.ListHolds(pb.ListHoldsRequest()).holds, as_json)


@app.command()
def export(
    name: _Name,
    out: Out = Path("hold.zip"),
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Writes a hold as a ZIP file, with each member's SHA-256."""
    check_new(out)
    with open_privacy(settings(config, server, data=data), purpose) as service:
        save_zip(out, (reply.data for reply in service.ExportHold(pb.ExportHoldRequest(name=name))), as_json)


@app.command()
def release(
    name: _Name,
    yes: Yes = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Deletes a hold's copies. Sightings that have not expired stay in the store."""
    with open_privacy(settings(config, server, data=data), purpose) as service:
        for hold in () if yes else service.ListHolds(pb.ListHoldsRequest()).holds:
            if hold.name == name:
                confirm(f"This deletes the held copies of {counted(hold.sightings)}, for good.")
        released = service.ReleaseHold(pb.ReleaseHoldRequest(name=name)).hold
    if as_json:
        _show([released], as_json)
    say(f"Released {name!r}.")


def _show(holds: Iterable[pb.Hold], as_json: bool) -> None:
    from roadmesh.privacy.holds import hold_row

    emit(map(hold_row, holds), as_json, _COLUMNS, "There are no holds. Make one with `roadmesh holds add`.")
