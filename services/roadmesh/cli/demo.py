"""`roadmesh demo`: films a simulated town, processes the footage and marks the result."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli.options import ConfigFile, Data, Json, blame, settings
from roadmesh.cli.output import SIGHTING_COLUMNS, emit, printable, say, sighting_row

if TYPE_CHECKING:
    from roadmesh.demo.score import Recovery

Out = Annotated[
    Path, typer.Option("--out", metavar="DIR", help="For the footage, a configuration and the data folder.")
]


def demo(
    out: Out = Path("demo-output"), data: Data = None, config_file: ConfigFile = None, as_json: Json = False
) -> None:
    """Draws a small town to video, runs it through the pipeline, and shows where one car has been."""
    from roadmesh.cli.footage import process_paths
    from roadmesh.demo import film, town
    from roadmesh.demo.folder import DemoFolder
    from roadmesh.demo.footage import record
    from roadmesh.demo.score import score
    from roadmesh.ingest.plan import PlanOptions
    from roadmesh.query.queries import trajectory
    from roadmesh.store.sqlite import SqliteStore

    folder = DemoFolder(out)
    base = settings(config_file)
    with blame("--out"):
        config = folder.prepare(base, data)
    videos = []
    for camera in town.CAMERAS:
        say(f"Drawing {camera.duration_s} s of video from {camera.name}")
        videos.append(record(camera, folder.footage))
    say(
        f"The street cameras and the dashcam use {config.detector}. The drone uses the background "
        "detector, because the default one finds no drawn cars from overhead."
    )
    options = PlanOptions(zone=config.zone, cameras=config.cameras)
    outcome = process_paths([video.parent for video in videos], config, options)

    recovery = score([real for camera in town.CAMERAS for real in film.passes(camera)], outcome.sightings())
    plate = town.FOLLOWED.plate
    with SqliteStore(config.data, create=False) as store:
        route = [sighting_row(sighting) for sighting in trajectory(store, plate)]
    if as_json:
        emit([asdict(recovery) | {"plate": plate, "trajectory": route}], as_json, ())
    else:
        print(f"\nWhere {plate} has been:\n")
        emit(route, as_json, SIGHTING_COLUMNS, empty="Nowhere: its plate was never read.")
        print(_report(recovery, film.LEGIBLE_PX))
        print(_next_steps(folder.config_file, videos[0].parent, town.VEHICLES[0].plate, town.area()))
    if outcome.failed:
        raise typer.Exit(1)


def _report(found: "Recovery", legible_px: int) -> str:
    return (
        "\nAgainst the truth, which no stage saw:\n"
        f"  passes found     {found.passes_found} of {found.passes}\n"
        f"  plates right     {found.plates_right} of {found.plates_legible} ({legible_px} px or wider)\n"
        f"  colours right    {found.colors_right} of {found.passes}\n"
        f"  plates invented  {found.plates_invented}\n"
        f"  extra sightings  {found.extra_sightings}"
    )


def _next_steps(config_file: Path, camera: Path, plate: str, area: str) -> str:
    commands = (
        ("sightings",),
        ("trajectory", plate),
        ("count",),
        ("congestion", "--area", area, "--grid", "2x3"),
        ("process", str(camera), "--annotate", str(config_file.with_name("annotated.mp4"))),
    )
    lines = (shlex.join(("roadmesh", *words, "--config", str(config_file))) for words in commands)
    return "\nTry next:\n" + "\n".join(f"  {printable(line)}" for line in lines)
