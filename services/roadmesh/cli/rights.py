"""`roadmesh disclose` and `erase`."""

from pathlib import Path

from roadmesh.cli import options as shared
from roadmesh.cli.confirming import DryRun, Yes, confirm
from roadmesh.cli.files import Out, check_new, save_zip
from roadmesh.cli.filters import Plate, plate_text
from roadmesh.cli.options import settings
from roadmesh.cli.output import emit, say
from roadmesh.cli.recordings import open_privacy
from roadmesh.domain.plurals import counted
from roadmesh.v1 import privacy_pb2 as pb


def disclose(
    plate: Plate,
    out: Out = Path("disclosure.zip"),
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Exports everything about a plate: its sightings, crops, alerts and holds, and who looks for it."""
    check_new(out)
    with open_privacy(settings(config, server, data=data), purpose) as service:
        replies = service.ExportPlate(pb.ExportPlateRequest(plate=plate_text(plate)))
        save_zip(out, (reply.data for reply in replies), as_json)


def erase(
    plate: Plate,
    dry_run: DryRun = False,
    yes: Yes = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Erases everything about a plate, for good, and says what remains."""
    plate = plate_text(plate)
    with open_privacy(settings(config, server, data=data), purpose) as service:
        if not (yes or dry_run):
            found = service.ErasePlate(pb.ErasePlateRequest(plate=plate, dry_run=True))
            confirm(f"This erases {_found(found)}, and they can never be stored again.")
        reply = service.ErasePlate(pb.ErasePlateRequest(plate=plate, dry_run=dry_run))
    if as_json:
        counts = {"sightings": reply.sightings, "alerts": reply.alerts, "audit_terms": reply.audit_terms}
        emit([{**counts, "remains": list(reply.remains), "dry_run": dry_run}], as_json, ())
    done = "This would erase" if dry_run else "Erased"
    entries = counted(reply.audit_terms, "audit entry", "audit entries")
    say(f"{done} {_found(reply)}, and the plate in {entries}.")
    for remainder in reply.remains:
        say(remainder, style="yellow")


def _found(reply: pb.ErasePlateResponse) -> str:
    return counted(reply.sightings) + (f" and {counted(reply.alerts, 'alert')}" if reply.alerts else "")
