"""`roadmesh demo`: the whole pipeline, on a simulated town or on the user's own clip."""

import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer

from roadmesh.cli.options import ConfigFile, Data, Json, blame, settings
from roadmesh.cli.output import SIGHTING_COLUMNS, Row, emit, printable, say
from roadmesh.cli.serve import serve_until_stopped
from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.config.console import DEFAULT_LISTEN
from roadmesh.domain.errors import InputError
from roadmesh.domain.sighting import sighting_row
from roadmesh.domain.times import format_time
from roadmesh.mesh.placement import SERVICES

if TYPE_CHECKING:
    from roadmesh.demo.score import Recovery

_QUERY_NAME, _QUERY = "followed car", "SELECT Object FROM Data_stream WHERE Object.plate = '{}'"

Video = Annotated[
    Path | None, typer.Option("--video", metavar="CLIP", help="Your own clip, in place of the town.")
]
Out = Annotated[
    Path, typer.Option("--out", metavar="DIR", help="For the videos, a configuration and the data folder.")
]


def demo(
    video: Video = None,
    out: Out = Path("demo-output"),
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Runs the pipeline on a small town drawn to video, or on your clip, and shows where a car has been."""
    base = settings(config_file)
    if video and (base.is_mesh or base.cassandra):
        raise InputError(
            "--video: the demo keeps your clip to its own folder; for a mesh, use `roadmesh process`"
        )
    if video:
        # A shell leaves the ~ in VIDEO="~/my clip.mp4", and Path.expanduser raises on a name like ~a.mp4.
        clip = Path(os.path.expanduser(video))  # noqa: PTH111
        failed = _show_clip(clip, out, data, base, as_json)
    else:
        failed = _show_town(out, data, base, config_file, as_json)
    raise typer.Exit(int(failed))


def _show_town(out: Path, data: Path | None, base: Config, base_file: Path | None, as_json: bool) -> bool:
    from roadmesh.cli.footage import process_paths
    from roadmesh.demo import film, town
    from roadmesh.demo.folder import DemoFolder
    from roadmesh.demo.footage import record, video_of
    from roadmesh.demo.score import score
    from roadmesh.ingest.plan import PlanOptions

    folder = DemoFolder(out)
    with blame("--out"):
        config = folder.prepare(base, town.CAMERAS, data)
    for camera in town.CAMERAS:
        # Drawn again by another encoder, it would be a second recording, and every car would count twice.
        if not video_of(camera, folder.footage).exists():
            say(f"Drawing {camera.duration_s} s of video from {camera.name}")
            record(camera, folder.footage)
    say(
        f"The street cameras and the dashcam use the detector {config.detector}.\n"
        f"The drone uses '{BACKGROUND_DETECTOR}', which finds what moves against a still view, "
        "because the default detector misses drawn cars from overhead."
    )
    plate = town.FOLLOWED.plate
    # A query would go on watching a site that is not the demo's own.
    is_own = not (data or base.is_mesh or base.cassandra)
    if is_own:
        _watch_for(config, plate)
    cameras = [video_of(camera, folder.footage).parent for camera in town.CAMERAS]
    outcome = process_paths(cameras, config, PlanOptions(zone=config.zone, cameras=config.cameras))
    outcome.report()

    recovery = score([real for camera in town.CAMERAS for real in film.passes(camera)], outcome.sightings())
    route, alerts = _route(config, plate), _alerts(config) if is_own else []
    if as_json:
        emit([asdict(recovery) | {"plate": plate, "trajectory": route, "alerts": alerts}], as_json, ())
        return outcome.failed
    _print_route(plate, route)
    print("\nThe dashcam gives a sighting every 50 m. The drone cannot see plates from overhead.")
    if alerts:
        print(f"\nThe alerts of the standing query {_QUERY.format(plate)}:\n")
        emit(alerts, False, ("time", "summary"))
    print(_report(recovery, film.LEGIBLE_PX))
    searches: list[Sequence[str]] = [("sightings",), ("trajectory", town.VEHICLES[0].plate), ("count",)]
    searches.append(("congestion", "--area", town.area(), "--grid", "2x3"))
    searches += [("alerts", "list")] * is_own
    if base_file and (base.server or base.cassandra):
        _print_next_steps(base_file, *searches)
        _offer_console(config, base_file, plate)
    else:
        drawing = (
            [] if base.kafka else [("process", str(folder.footage), "--annotate", str(folder.annotated))]
        )
        _print_next_steps(folder.config_file, *searches, *drawing)
        _offer_console(config, folder.config_file, plate)
    return outcome.failed


def _show_clip(path: Path, out: Path, data: Path | None, base: Config, as_json: bool) -> bool:
    from roadmesh.cli.footage import process_paths
    from roadmesh.demo.clip import plan_clip
    from roadmesh.demo.folder import DemoFolder
    from roadmesh.embedded.annotate import ID_CHARACTERS

    with blame("--video"):
        clip = plan_clip(path, base.zone)
    folder, recording = DemoFolder(out / clip.folder_name), clip.recording
    made_up = " and ".join(clip.placeholders)
    if made_up and data:
        raise InputError(
            f"--data: {path} needs placeholders ({made_up}), which stay in the demo's own folder"
        )
    with blame("--out"):
        config = folder.prepare(base, data=data)
    if made_up:
        say(f"Placeholder: {made_up}. What is found stays in {folder.root}.", style="yellow")
        say(f"`roadmesh process` makes nothing up, and would say: {clip.lack}")
    if clip.options.start_ms is None:
        say(f"Start: {format_time(recording.start_ms)}, from the {recording.start_from}")
    if clip.options.at is None:
        say(f"Position: from {recording.place_from}")
    outcome = process_paths([path], config, clip.options, folder.annotated)
    outcome.report()

    found = list(outcome.sightings())
    # The longest trajectory, and of those the plate that was longest in view.
    counts = Counter(s.plate for s in sorted(found, key=lambda s: s.time_ms - s.last_seen_ms) if s.plate)
    plate = max(counts, key=counts.__getitem__, default=None)
    rows, route = list(map(sighting_row, found)), _route(config, plate) if plate else []
    if as_json:
        result = {"sightings": rows, "plate": plate, "trajectory": route, "placeholders": clip.placeholders}
        emit([result | {"annotated": str(folder.annotated)}], as_json, ())
        return outcome.failed
    print("\nSightings:\n" if rows else "\nNo vehicle was found.")
    with_ids = ({**row, "id": str(row["track"])[:ID_CHARACTERS]} for row in rows)
    emit(with_ids, as_json, ("id", "offset_s", "plate", "confidence", "label", "color", "direction"))
    if plate:
        _print_route(plate, route)
    elif rows:
        print("\nNo plate was read, so there is no trajectory. A plate needs to be about 60 px wide.")
    print(f"\nThe video with boxes, ids and plates: {printable(str(folder.annotated))}")
    _print_next_steps(folder.config_file, ("sightings",), ("count",))
    _offer_console(config, folder.config_file, plate)
    return outcome.failed


def _route(config: Config, plate: str) -> list[Row]:
    from roadmesh.cli.asking import open_query
    from roadmesh.query.exports.tables import TABLES
    from roadmesh.v1.query_pb2 import TrajectoryRequest

    with open_query(config, "the demo") as query:
        pages = query.Trajectory(TrajectoryRequest(plate=plate))
        return [dict(row) for page in pages for row in TABLES["trajectory"].rows(page)]


def _watch_for(config: Config, plate: str) -> None:
    from roadmesh.cli.queries import open_watch
    from roadmesh.v1.watch_pb2 import AddQueryRequest, ListQueriesRequest, StandingQuery

    with open_watch(config, "the demo", create=True) as watch:
        if all(query.name != _QUERY_NAME for query in watch.ListQueries(ListQueriesRequest()).queries):
            watch.AddQuery(AddQueryRequest(query=StandingQuery(name=_QUERY_NAME, text=_QUERY.format(plate))))


def _alerts(config: Config) -> list[Row]:
    from roadmesh.cli.alerts import open_alerts
    from roadmesh.domain.alerts import alert_filter, alert_row
    from roadmesh.v1.alerts_pb2 import ListAlertsRequest

    with open_alerts(config, "the demo") as service:
        pages = service.ListAlerts(ListAlertsRequest(filter=alert_filter(names=[_QUERY_NAME])))
        found = sorted((alert for page in pages for alert in page.alerts), key=lambda alert: alert.time_ms)
        return list(map(alert_row, found))


def _print_route(plate: str, route: Sequence[Row]) -> None:
    print(f"\nWhere {printable(plate)} has been:\n")
    emit(route, False, SIGHTING_COLUMNS, empty="Nowhere: its plate was never read.")


def _report(found: "Recovery", legible_px: int) -> str:
    return (
        "\nAgainst the truth, which no stage saw:\n"
        f"  passes found     {found.passes_found} of {found.passes}\n"
        f"  plates right     {found.plates_right} of {found.plates_legible} ({legible_px} px or wider)\n"
        f"  colours right    {found.colors_right} of {found.passes}\n"
        f"  plates invented  {found.plates_invented}\n"
        f"  extra sightings  {found.extra_sightings}"
    )


def _print_next_steps(config_file: Path, *commands: Sequence[str]) -> None:
    print("\nTry next:")
    for words in commands:
        print(" ", _command(words, config_file))


def _offer_console(config: Config, config_file: Path, plate: str | None) -> None:
    names = ["console"] if config.server else ["watch", "query", "control", "console"] if config.kafka else []
    page = f"/trajectory?{urlencode({'plate': plate})}" if plate else "/search?tz=UTC"
    print("\nTo see it on a map, start the console:")
    print(" ", _command(["serve", ",".join(names)] if names else ["serve"], config_file))
    print(f"and open {config.console.url or f'http://{config.console.listen or DEFAULT_LISTEN}'}{page}")
    if sys.stdin.isatty() and sys.stdout.isatty() and typer.confirm("\nStart it now? Ctrl-C stops it.", True):
        # Another `serve` may have the usual gRPC port.
        own = config.model_copy(update={"serve": config.serve.overridden(listen="127.0.0.1:0")})
        serve_until_stopped(own, names or SERVICES, page=page)


def _command(words: Sequence[str], config_file: Path) -> str:
    # `make demo` does not activate the environment that it builds.
    installed = os.path.relpath(Path(sys.executable).with_name("roadmesh"))
    program = "roadmesh" if shutil.which("roadmesh") else installed
    return printable(shlex.join((program, *words, "--config", str(config_file))))
