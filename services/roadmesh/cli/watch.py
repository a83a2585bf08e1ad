"""`roadmesh watch`: tries queries, and raises no alert."""

import json
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli import planning, scope
from roadmesh.cli.connecting import utf8
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import printable
from roadmesh.domain.errors import InputError

if TYPE_CHECKING:
    from roadmesh.watch.language.tree import Query

MIN_FPS, MAX_FPS, DEFAULT_FPS = 0.001, 100_000, 30
_INPUT = "Input (one of them)"
_GOES_WITH = {
    "--fps": ("--events",),
    "--watchlist": ("--events", "--video"),
    "--camera": ("--video", "--history", "--live"),
    **dict.fromkeys(("--start", "--bearing", "--detector", "--sample-fps"), ("--video",)),
}


def watch(
    texts: Annotated[
        list[str],
        typer.Argument(
            help="In the language of docs/queries.md. Files and --explain take several.",
            metavar="QUERY",
            callback=utf8,
            show_default=False,
        ),
    ],
    events: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="An event file.", rich_help_panel=_INPUT)
    ] = None,
    video: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A video. Nothing is stored.", rich_help_panel=_INPUT),
    ] = None,
    history: Annotated[
        bool,
        typer.Option("--history", help="What is stored; --from or --to implies it.", rich_help_panel=_INPUT),
    ] = False,
    live: Annotated[
        bool, typer.Option("--live", help="A running mesh's cameras, until Ctrl-C.", rich_help_panel=_INPUT)
    ] = False,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Show the network of premises, and stop.", rich_help_panel=_INPUT),
    ] = False,
    fps: Annotated[
        float | None, typer.Option(metavar="N", help="An event file's frames a second; 30 by default.")
    ] = None,
    watchlist: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="A file of plates, in place of the stored list of that name."),
    ] = None,
    from_: scope.From = None,
    to: scope.To = None,
    camera: Annotated[
        str | None,
        typer.Option(metavar="ID", callback=utf8, help="Only this camera; or the one that filmed --video."),
    ] = None,
    start: planning.Start = None,
    bearing: planning.Bearing = None,
    sample_fps: Annotated[
        float | None, typer.Option(metavar="N", help="Frames of --video a second to look at; 5 by default.")
    ] = None,
    detector: shared.DetectorName = None,
    timezone: shared.Timezone = None,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Runs a query on an event file, a video, stored history or live cameras, and prints its matches.

    For example: roadmesh watch 'SELECT Object FROM Data_stream WHERE Object.label = "car"' --events FILE.csv
    """
    from roadmesh.cli.trying.lists import lists_for
    from roadmesh.cli.trying.printer import Printer
    from roadmesh.watch.language.parser import parse

    chosen = settings(config, server, data=data, timezone=timezone, sample_fps=sample_fps, detector=detector)
    queries = {}
    for number, text in enumerate(texts, 1):
        with blame(f"query {number}") if len(texts) > 1 else nullcontext():
            queries[str(number)] = parse(text)
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"--fps: {fps:g} is out of range ({MIN_FPS:g} to {MAX_FPS:,})")
    if explain:
        _explain(queries, as_json)
        return
    history = history or from_ is not None or to is not None
    given = {"--fps": fps, "--watchlist": watchlist, "--camera": camera, "--start": start}
    given |= {"--bearing": bearing, "--detector": detector, "--sample-fps": sample_fps}
    _check_options({"--events": events, "--video": video, "--history": history, "--live": live}, given)
    printer = Printer(as_json, queries)
    if events:
        from roadmesh.cli.trying.events import try_events

        lists = lists_for(queries.values(), watchlist or (), chosen, purpose)
        try_events(queries, events, fps or DEFAULT_FPS, lists, printer)
    elif video:
        from roadmesh.cli.trying.video import try_video

        options = planning.plan_options(chosen, camera, None, None, bearing, start, None)
        lists = lists_for(queries.values(), watchlist or (), chosen, purpose)
        try_video(queries, video, options, chosen, purpose, lists, printer)
    elif len(texts) > 1:
        raise InputError("give one query at a time for stored history or --live")
    else:
        from roadmesh.cli.trying.service import try_on_service

        period = None if live else scope.period_of(chosen, from_, to, present=False)
        try_on_service(texts[0], period, camera, chosen, purpose, printer)


def _check_options(inputs: Mapping[str, object], options: Mapping[str, object]) -> None:
    if len(named := [name for name, value in inputs.items() if value]) != 1:
        raise InputError(
            "give one input: --events FILE.csv, --video FILE, --history (or --from and --to) or --live; "
            "--explain needs none"
        )
    for name, value in options.items():
        if value is not None and named[0] not in _GOES_WITH[name]:
            raise InputError(f"{name} goes with {' or '.join(_GOES_WITH[name])}, and not with {named[0]}")


def _explain(queries: Mapping[str, "Query"], as_json: bool) -> None:
    from roadmesh.watch.engine.explain import explain
    from roadmesh.watch.engine.network import Network
    from roadmesh.watch.language.tree import Clock

    named = {f"query {number}": query for number, query in queries.items()}
    text = explain(Network(named, Clock.of_file(DEFAULT_FPS)))
    print(json.dumps({"network": text}) if as_json else "\n".join(map(printable, text.split("\n"))))
