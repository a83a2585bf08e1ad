"""`roadmesh cases`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.connecting import connected, utf8
from roadmesh.cli.files import Out, check_new, save
from roadmesh.cli.filters import plate_text
from roadmesh.cli.options import settings
from roadmesh.cli.output import emit, say
from roadmesh.cli.scope import From, To, period_of
from roadmesh.cli.video import After, Before
from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import format_time
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import video_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.cases.verifying import Verdict
    from roadmesh.v1.video_pb2_grpc import CaseServiceStub

app = typer.Typer(help="Exports evidence as a bundle that can be verified.", no_args_is_help=True)

_SHOWN_LACKS = 5
_NOT_AUDITED = (
    "its hash is not in this site's audit log, so it was rewritten or is another site's "
    "(for another site's, give --manifest or --offline)"
)


@app.command()
def export(
    sighting: Annotated[
        list[str] | None, typer.Option(metavar="ID", callback=utf8, help="Repeat it for several.")
    ] = None,
    alert: Annotated[
        list[str] | None, typer.Option(metavar="ID", callback=utf8, help="With its vehicles. Repeat it too.")
    ] = None,
    plate: Annotated[str, typer.Option("--plate", metavar="PLATE", help="Its sightings in the period.")] = "",
    start: From = None,
    end: To = None,
    hold: Annotated[str, typer.Option(metavar="NAME", callback=utf8, help="All that it holds.")] = "",
    title: Annotated[str, typer.Option(metavar="TEXT", callback=utf8, help="For the report.")] = "",
    before: Before = None,
    after: After = None,
    out: Out = Path("case.zip"),
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Writes clips, full frames, crops, sources, versions, corrections and a report as one ZIP file."""
    if not (sighting or alert or plate or hold):
        raise InputError("give --sighting, --alert, --plate or --hold")
    check_new(out)
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.ExportCaseRequest(
        sighting_ids=sighting,
        alert_ids=alert,
        plate=plate_text(plate),
        period=to_period(period_of(config, start, end, present=True)),
        hold=hold,
        title=title,
        before_s=before,
        after_s=after,
    )
    summary = pb.ExportCaseResponse.Summary()
    with _open_cases(config, purpose) as service:

        def parts() -> Iterator[bytes]:
            for reply in service.ExportCase(request):
                summary.MergeFrom(reply.summary)
                yield reply.data

        save(out, parts())
    row = {"file": str(out), "sightings": summary.sightings, "alerts": summary.alerts, "clips": summary.clips}
    row |= {"bytes": out.stat().st_size, "manifest_sha256": summary.manifest_sha256}
    emit([{**row, "missing": list(summary.missing)}], as_json, list(row))
    for lack in summary.missing[:_SHOWN_LACKS]:
        say(f"Missing {lack}", style="yellow")
    if more := summary.missing[_SHOWN_LACKS:]:
        say(f"The report lists {len(more):,} more.", style="yellow")


@app.command()
def verify(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", help="The ZIP file, or its unpacked folder.")],
    manifest: Annotated[
        str | None, typer.Option(metavar="SHA256", help="The manifest's hash, in place of the audit log's.")
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Check only the bundle's own lists.")] = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Finds any file that was changed, removed or added, and looks for the manifest in the audit log."""
    from roadmesh.cases import verifying
    from roadmesh.cases.manifest import MANIFEST

    config, verdict, entry = settings(config_file, server, data=data), verifying.verify(bundle), None
    is_asked = manifest is None and not offline and bool(data or config_file or _has_site(config))
    if manifest is not None and manifest.strip().lower() != verdict.manifest_sha256:
        verdict.faults.append((MANIFEST, "its hash is not the one given"))
    if is_asked and verdict.made_ms and not (entry := _audited(config, verdict)):
        verdict.faults.append((MANIFEST, _NOT_AUDITED))
    if as_json:
        row = {
            "intact": not verdict.faults,
            "files": verdict.files,
            "manifest_sha256": verdict.manifest_sha256 or None,
        }
        faults = [{"file": name, "fault": fault} for name, fault in verdict.faults]
        emit([{**row, "audit_entry": entry.entry if entry else None, "faults": faults}], as_json, ())
    if verdict.faults:
        listed = "".join(f"\n  {name}: {fault}" for name, fault in verdict.faults)
        say(f"{bundle} is not as it was exported:{listed}", style="red")
        raise typer.Exit(1)
    say(f"All {counted(verdict.files, 'file')} agree with the manifest, {verdict.manifest_sha256}.")
    if entry:
        say(f"That hash is entry {entry.entry:,} of the audit log, from {format_time(entry.time_ms)}.")
    elif manifest is None:
        say(
            "No audit log was asked, so a rewritten manifest would pass. Give --manifest or --server.",
            "yellow",
        )


def _open_cases(config: Config, purpose: str = "") -> AbstractContextManager["CaseServiceStub"]:
    from roadmesh.cases.service import CaseService
    from roadmesh.v1.video_pb2_grpc import CaseServiceStub

    return connected(config, CaseServiceStub, CaseService, purpose)


def _audited(config: Config, verdict: "Verdict") -> pb.FindCaseResponse | None:
    request = pb.FindCaseRequest(manifest_sha256=verdict.manifest_sha256, made_ms=verdict.made_ms)
    try:
        with _open_cases(config) as service:
            return service.FindCase(request)
    except NotFoundError:
        return None


def _has_site(config: Config) -> bool:
    from roadmesh.store import open_store

    if config.server:
        return True
    with open_store(config, create=False) as store:
        return store.exists
