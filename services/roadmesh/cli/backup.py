"""`roadmesh backup` and `restore`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.connecting import open_registry
from roadmesh.cli.output import emit, say
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import format_time

if TYPE_CHECKING:
    from roadmesh.backup.manifest import Manifest

CamerasOnly = Annotated[bool, typer.Option("--cameras-only", help="The cameras, and nothing of the store.")]


def backup(
    out: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder to make.")],
    cameras_only: CamerasOnly = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Copies the store and the cameras into a new folder. The site may be running."""
    from roadmesh.backup.site import back_up
    from roadmesh.rpc.local import act_as_local_user

    chosen = shared.settings(config, data=data)
    act_as_local_user(purpose)
    with ExitStack() as stack:
        manifest = back_up(chosen, open_registry(chosen, stack), out, cameras_only)
    _report(out, manifest, as_json)


def restore(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="One that `backup` made.")],
    check: Annotated[bool, typer.Option("--check", help="Check that it is whole, and stop.")] = False,
    erasures_from: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="A later backup, or the old data folder: repeat its erasures."),
    ] = None,
    cameras_only: CamerasOnly = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Restores a backup into an empty data folder or keyspace. It overwrites nothing."""
    from roadmesh.backup import cameras, site
    from roadmesh.backup.erasures import Erasures
    from roadmesh.backup.manifest import checked
    from roadmesh.rpc.local import act_as_local_user

    if erasures_from and cameras_only:
        raise InputError("--erasures-from is for the store, which --cameras-only leaves alone")
    chosen, manifest = shared.settings(config, data=data), checked(folder)
    with shared.blame("--erasures-from"):
        erasures = Erasures(folder, erasures_from) if erasures_from else None
    if check:
        _report(folder, manifest, as_json)
        say("The backup is whole.")
        return
    if chosen.data.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"the data folder would be inside the backup {folder}; name another with --data")
    act_as_local_user(purpose)
    with ExitStack() as stack:
        registry = open_registry(chosen, stack)
        if cameras_only:
            done = site.Restored(cameras.restore(folder, registry), 0)
        else:
            done = site.restore(folder, manifest, chosen, registry, erasures)
    _report(folder, manifest, as_json, **done._asdict())
    if cameras_only:
        return
    undone = "amendments, revoked keys and changes of users, passwords and grants"
    if erasures:
        say(f"Erased {counted(done.plates_erased, 'plate')} again.")
    else:
        undone = f"erasures (see --erasures-from), {undone}"
    say(f"The site is as it was at {format_time(manifest.made_ms)}. Repeat any later {undone}.", "yellow")


def _report(folder: Path, manifest: "Manifest", as_json: bool, **more: int) -> None:
    row = {
        "backup": str(folder),
        "made": format_time(manifest.made_ms),
        **manifest.model_dump(include={"kind", "sightings", "cameras"}),
        "bytes": sum((folder / name).stat().st_size for name in manifest.files),
        **more,
    }
    emit([row], as_json, list(row))
