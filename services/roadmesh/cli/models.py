"""`roadmesh models`."""

from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.output import Row, emit
from roadmesh.config import BACKGROUND_DETECTOR


def models(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME_OR_FOLDER]", help="A Hugging Face detector; the configured one by default."
        ),
    ] = None,
    device: shared.DeviceName = None,
    precision: shared.PrecisionName = None,
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Fetches, exports and quantises a detector, and says how each model runs on this machine."""
    from roadmesh.inference.cache import prepared_detector
    from roadmesh.inference.models import TEXT_FINDER, TEXT_READER, Models

    chosen = shared.settings(config, detector=name, device=device, precision=precision)
    names = [
        chosen.detector,
        *(camera.detector for camera in chosen.cameras.values() if camera.detector and not name),
    ]
    loaded = Models(chosen)
    rows: list[Row] = []
    for detector in dict.fromkeys(names):
        if detector == BACKGROUND_DETECTOR:
            rows.append(_row("detector", detector, "OpenCV on the CPU, with no weights"))
        else:
            runs_on = loaded.detector(detector).network.description
            rows.append(_row("detector", detector, runs_on, str(prepared_detector(detector).folder)))
    rows.append(_row("text finder", TEXT_FINDER, loaded.text_finder.network.description))
    rows.append(_row("text reader", TEXT_READER, loaded.text_reader.network.description))
    emit(rows, as_json, ("role", "model", "runs_on", "cached_in"))


def _row(role: str, model: str, runs_on: str, folder: str | None = None) -> Row:
    return {"role": role, "model": model, "runs_on": runs_on, "cached_in": folder}
