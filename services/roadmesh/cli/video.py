"""`roadmesh video`."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli import planning
from roadmesh.cli.confirming import DryRun, Yes, confirm
from roadmesh.cli.connecting import connected, utf8
from roadmesh.cli.files import check_new, save
from roadmesh.cli.options import settings
from roadmesh.cli.output import Row, emit, say
from roadmesh.cli.progress import VideoProgress, clock
from roadmesh.cli.scope import From, To, period_of
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import video_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.v1.video_pb2_grpc import VideoServiceStub

app = typer.Typer(help="Lists kept video, and saves clips of it.", no_args_is_help=True)

Before = Annotated[float | None, typer.Option("--before", metavar="SECONDS", help="Of video; 5 by default.")]
After = Annotated[float | None, typer.Option("--after", metavar="SECONDS", help="Likewise.")]
_Camera = Annotated[str | None, typer.Option("--camera", metavar="ID", callback=utf8, help="This camera's.")]
_COLUMNS = ("camera", "from", "to", "mb", "codec", "name", "recording", "whole", "expires")
_NONE_KEPT = "No video is kept. Set `cameras.ID.keep_video_days`, or send files with `roadmesh video keep`."


def open_video(
    config: Config, purpose: str = "", create: bool = False
) -> AbstractContextManager["VideoServiceStub"]:
    from roadmesh.v1.video_pb2_grpc import VideoServiceStub
    from roadmesh.video.service import VideoService

    return connected(
        config, VideoServiceStub, lambda store, _: VideoService(store, None, config), purpose, create
    )


@app.command("list")
def list_(
    camera: _Camera = None,
    start: From = None,
    end: To = None,
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Lists each kept file, and each unbroken stretch of a live camera."""
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.ListVideoRequest(camera=camera, period=to_period(period_of(config, start, end, False)))
    with open_video(config) as service:
        kept = (one for reply in service.ListVideo(request) for one in reply.video)
        emit(
            map(_row, kept),
            as_json,
            _COLUMNS,
            "None is kept there." if camera or start or end else _NONE_KEPT,
        )


@app.command()
def clip(
    sighting: Annotated[
        str | None, typer.Option(metavar="ID", callback=utf8, help="Around this one.")
    ] = None,
    alert: Annotated[str | None, typer.Option(metavar="ID", callback=utf8, help="Around this one.")] = None,
    camera: _Camera = None,
    start: From = None,
    end: To = None,
    before: Before = None,
    after: After = None,
    out: Annotated[Path, typer.Option("--out", metavar="FILE.mp4", help="The file to make.")] = Path(
        "clip.mp4"
    ),
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Saves the video around a sighting or an alert, or of a period, without re-encoding it."""
    if sum(map(bool, (sighting, alert, camera))) != 1 or not bool(camera) == bool(start) == bool(end):
        raise InputError("give one of --sighting, --alert, or --camera with --from and --to")
    if camera and (before, after) != (None, None):
        raise InputError("--before and --after are for a sighting or an alert")
    check_new(out)
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.GetClipRequest(
        sighting_id=sighting or None,
        alert_id=alert or None,
        camera=camera or None,
        before_s=before,
        after_s=after,
    )
    if camera:
        request.period.CopyFrom(to_period(period_of(config, start, end, False)))
    with open_video(config, purpose) as service:
        rows = list(_saved(service.GetClip(request), out))
    emit(rows, as_json, ("file", "camera", "from", "to", "moment_s", "codec", "bytes", "sha256"))


@app.command()
def keep(
    paths: Annotated[list[Path], typer.Argument(metavar="VIDEO_OR_FOLDER...", show_default=False)],
    camera: planning.CameraId = None,
    at: planning.At = None,
    gps: planning.Gps = None,
    bearing: planning.Bearing = None,
    start: planning.Start = None,
    name_pattern: planning.NamePattern = None,
    assume: planning.Assume = None,
    timezone: shared.Timezone = None,
    private: shared.Private = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Keeps files without analysing them: for tasks, or for clips of what `process` found in them."""
    from roadmesh.cli.footage import plan_with_notes
    from roadmesh.video.uploads import send

    config = settings(config_file, server, data=data, timezone=timezone)
    plan = plan_with_notes(
        paths, planning.plan_options(config, camera, at, gps, bearing, start, name_pattern, assume)
    )
    lengths_s = [(stream[-1].end_ms - stream[0].start_ms) / 1000 for stream in plan.streams]
    if plan.streams:
        with open_video(config, create=True) as service:
            ids = set()
            with VideoProgress(sum(lengths_s)) as progress:
                for stream, length_s in zip(plan.streams, lengths_s, strict=True):
                    progress.begin(f"keeping {stream[0].camera}", length_s)
                    ids.update(send(service, stream, private, progress.reach))
            emit((_row(one) for one in _all_kept(service) if one.recording in ids), as_json, _COLUMNS)
    if plan.unreadable:
        raise InputError("\n".join(f"{fault.path}: {fault.reason}" for fault in plan.unreadable))


@app.command()
def remove(
    recording: Annotated[
        str | None, typer.Argument(metavar="[RECORDING]", callback=utf8, help="A kept file's name or id.")
    ] = None,
    camera: _Camera = None,
    start: From = None,
    end: To = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Deletes the kept video of a file, or of a camera's period. Sightings and holds stay."""
    if bool(recording) == bool(camera) or (recording and (start or end)):
        raise InputError("name a recording, or give --camera and perhaps --from and --to")
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.RemoveVideoRequest(camera=camera, period=to_period(period_of(config, start, end, False)))
    with open_video(config, purpose) as service:
        if recording:
            ids = {one.recording for one in _all_kept(service) if recording in (one.recording, one.name)}
            ids = ids or set(re.findall(r"^[0-9a-f]{24}$", recording))  # Results can outlast their video.
            if len(ids) != 1:
                raise InputError(
                    f"{len(ids)} kept files are called {recording!r}; give an id from `video list`"
                )
            request.recording = ids.pop()
        if not (yes or dry_run):
            request.dry_run = True
            confirm(f"This deletes {_amount(service.RemoveVideo(request))}, for good.")
        request.dry_run = dry_run
        removed = service.RemoveVideo(request)
    if as_json:
        emit(
            [{"seconds": removed.duration_ms / 1000, "bytes": removed.size_bytes, "dry_run": dry_run}],
            True,
            (),
        )
    say(f"{'This would delete' if dry_run else 'Deleted'} {_amount(removed)}.")


def _saved(replies: Iterable[pb.GetClipResponse], out: Path) -> Iterator[Row]:
    """A break in the video begins another file, and a codec may need another container."""
    described, parts = None, list[bytes]()
    for reply in replies:
        if reply.data:
            parts.append(reply.data)
            continue
        if described:
            names = (f"{out.stem}{f'-{n}' if n > 1 else ''}.{described.suffix}" for n in count(1))
            path = next(out.parent / name for name in names if not (out.parent / name).exists())
            save(path, parts)
            yield _clip_row(described, path, b"".join(parts))
        described, parts = reply.clip if reply.HasField("clip") else None, []
        for note in reply.notes:
            say(note, style="yellow")


def _clip_row(described: pb.Clip, path: Path, content: bytes) -> Row:
    return {
        "file": str(path),
        "camera": described.camera,
        "from": format_time(described.from_ms),
        "to": format_time(described.to_ms),
        "moment_s": described.moment_offset_ms / 1000,
        "codec": described.codec,
        "bytes": len(content),
        "sha256": hashlib.sha256(content).hexdigest(),
    }


def _all_kept(service: "VideoServiceStub") -> list[pb.KeptVideo]:
    return [one for reply in service.ListVideo(pb.ListVideoRequest()) for one in reply.video]


def _amount(removed: pb.RemoveVideoResponse) -> str:
    return f"{clock(removed.duration_ms / 1000)} of video ({removed.size_bytes / 1e6:,.1f} MB)"


def _row(one: pb.KeptVideo) -> Row:
    return {
        "camera": one.camera,
        "from": format_time(one.from_ms),
        "to": format_time(one.to_ms),
        "bytes": one.size_bytes,
        "mb": round(one.size_bytes / 1e6, 1),
        "codec": one.codec,
        "name": one.name or None,
        "recording": one.recording or None,
        "sha256": one.sha256 or None,
        "whole": one.whole if one.recording else None,
        "expires": format_time(one.expires_ms),
    }
