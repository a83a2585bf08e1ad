"""`roadmesh push`."""

import signal
import threading
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import logs, planning
from roadmesh.cli import options as shared
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import say
from roadmesh.config import Camera
from roadmesh.domain.cameras import parse_nmea_url, parse_stream_url
from roadmesh.domain.errors import InputError
from roadmesh.ingest.options import PlanOptions


def push(
    source: Annotated[
        str, typer.Argument(help="A folder to watch, a device such as /dev/video0, or an rtsp:// address.")
    ],
    server: shared.ServerAddress = None,
    camera: planning.CameraId = None,
    at: planning.At = None,
    nmea: Annotated[
        str | None, typer.Option(metavar="tcp://HOST:PORT", help="A moving camera's live GPS feed.")
    ] = None,
    gps: planning.Gps = None,
    bearing: planning.Bearing = None,
    start: planning.Start = None,
    name_pattern: planning.NamePattern = None,
    assume: planning.Assume = None,
    timezone: shared.Timezone = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
    _: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Sends a camera or a watched folder to a mesh, and keeps video on disk while there is no signal."""
    chosen = settings(config, server=server, data=data, timezone=timezone)
    logs.configure(chosen, "push")
    if chosen.server is None:
        raise InputError("say where to send it, with --server HOST:PORT or `server` in the configuration")
    options = planning.plan_options(chosen, camera, at, gps, bearing, start, name_pattern, assume)
    is_folder = "://" not in source and Path(source).is_dir()
    if is_folder and nmea:
        raise InputError("--nmea is for a live camera; for files, give --gps or put GPS files beside them")
    if not is_folder:
        source, options = _checked_camera(source, nmea, options)
        with blame("--nmea"):
            nmea = nmea and parse_nmea_url(nmea)

    from roadmesh.push.running import push_camera, push_folder

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From another thread, since the handler may interrupt this one while it holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    what = f"the videos in {source}" if is_folder else f"camera {options.camera}"
    say(f"Sending {what} to {chosen.server.address}. Ctrl-C stops.")
    if is_folder:
        push_folder(Path(source), options, chosen, stop)
    else:
        push_camera(source, nmea or "", options, chosen, stop)


def _checked_camera(source: str, nmea: str | None, options: PlanOptions) -> tuple[str, PlanOptions]:
    path = Path(source)
    if "://" in source or "@" in source:
        source = parse_stream_url(source)
        if options.camera is None:
            raise InputError("give the camera a name with --camera ID")
    elif path.is_file():
        raise InputError(f"{source} is a file; send it with `roadmesh process --server`, or push its folder")
    elif not path.is_char_device():
        raise InputError(f"{source} is not a folder, a video device or an rtsp:// address")
    options = replace(options, camera=options.camera or path.name)
    if options.gps or options.name_pattern or options.start_ms is not None:
        raise InputError("--gps, --start and --name-pattern are for a folder; a camera is timed by the clock")
    if options.assume:
        raise InputError("--assume is for a folder; a camera is timed by the clock")
    if nmea and options.at:
        raise InputError("give --at or --nmea, not both")
    if not (nmea or options.at or options.cameras.get(options.camera or "", Camera()).at):
        raise InputError("no position: give --at LAT,LON, or --nmea tcp://HOST:PORT for a camera that moves")
    return source, options
