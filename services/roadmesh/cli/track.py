"""`roadmesh track`: the tracker alone, on a file of detections."""

from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.options import ConfigFile, Data, Json, settings
from roadmesh.cli.output import emit
from roadmesh.domain.errors import InputError


def track(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE.csv", help="Columns frame, objectname, confidence, xmin, ymin, xmax, ymax."
        ),
    ],
    fps: Annotated[float, typer.Option("--fps", metavar="N", help="Frame numbers to a second.")],
    data: Data = None,
    config: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Joins the detections in an event file into tracks, and prints each tracked box."""
    from roadmesh.domain.events import read_events
    from roadmesh.track.offline import MAX_FPS, MIN_FPS, track_events

    settings(config, data=data)
    if not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"--fps: {fps:g} is out of range ({MIN_FPS:g} to {MAX_FPS:g})")
    events = list(read_events(file))
    try:
        boxes = track_events(events, fps)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    rows = (
        {
            "frame": tracked.frame,
            "id": tracked.id,
            "label": tracked.label,
            "box": _corner_and_size(*tracked.box),
            "confidence": tracked.confidence,
            "filled": tracked.confidence is None,
        }
        for tracked in boxes
    )
    empty = (
        f"No tracks among the {len(events):,} detections in {file}: a track takes two confident ones or more."
    )
    emit(rows, as_json, ("frame", "id", "label", "box", "confidence"), empty)


def _corner_and_size(left: float, top: float, right: float, bottom: float) -> list[float]:
    return [round(value, 6) for value in (left, top, right - left, bottom - top)]
