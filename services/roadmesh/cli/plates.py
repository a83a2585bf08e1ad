"""`roadmesh plates`."""

from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.output import Row, emit, say
from roadmesh.config import BACKGROUND_DETECTOR
from roadmesh.domain.errors import InputError


def plates(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", show_default=False)],
    detector: shared.DetectorName = None,
    device: shared.DeviceName = None,
    precision: shared.PrecisionName = None,
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Reads every plate in each photograph, best first."""
    from roadmesh.domain.boxes import to_rect
    from roadmesh.inference.models import Models
    from roadmesh.recognize.photo import load_photo, read_photo
    from roadmesh.recognize.reader import PlateReader

    chosen = shared.settings(config, detector=detector, device=device, precision=precision)
    models = Models(chosen)
    table: list[Row] = []
    failed = False
    for path in images:
        try:
            image = load_photo(path)
        except InputError as error:
            say(f"error: {error}", style="red")
            failed = True
            continue
        # One picture has no background to subtract.
        vehicles = (
            []
            if chosen.detector == BACKGROUND_DETECTOR
            else models.detector(chosen.detector).detect([image])[0]
        )
        found = []
        for plate in read_photo(PlateReader(models.text_finder, models.text_reader), image, vehicles):
            rect = to_rect(plate.box)
            box = [rect.x, rect.y, rect.width, rect.height]
            found.append({"text": plate.text, "confidence": round(plate.confidence, 3), "box": box})
        if as_json:
            emit([{"file": str(path), "plates": found}], True, ())
        else:
            table += [
                {"file": path} | plate for plate in found or [dict.fromkeys(("text", "confidence", "box"))]
            ]
    emit(table, False, ("file", "text", "confidence", "box"))
    raise typer.Exit(int(failed))
