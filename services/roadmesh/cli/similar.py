"""`roadmesh similar`."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import filters
from roadmesh.cli.asking import Asking, open_query, search_command, warn_of_gaps
from roadmesh.cli.connecting import connected
from roadmesh.cli.files import save
from roadmesh.cli.options import blame
from roadmesh.cli.output import Row, emit, say
from roadmesh.config import Config
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position
from roadmesh.domain.plurals import counted
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.sighting import sighting_row
from roadmesh.domain.times import parse_time
from roadmesh.rpc.messages import from_sighting, sendable
from roadmesh.v1 import reid_pb2 as pb
from roadmesh.v1.query_pb2 import Corner, GetCropRequest

if TYPE_CHECKING:
    from roadmesh.store import Store
    from roadmesh.v1.reid_pb2_grpc import ReidServiceStub

_COLUMNS = (
    *("candidate", "similarity", "review", "time", "camera", "plate", "plates", "label", "color"),
    *("distance_m", "gap_s", "id"),
)
_VEHICLE_COLUMNS = ("vehicle", "label", "color", "plate", "box", "offset_s")
_MAX_FILE_BYTES = 64 * 2**20
_MAIN_SUBJECT = 3
"""A photo's vehicle is its subject if it is this many times the size of any other."""


@search_command
def similar(
    asking: Asking,
    subject: Annotated[str, typer.Argument(metavar="SIGHTING_ID|PHOTO|CLIP", show_default=False)],
    vehicle: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Which of a photo's or clip's vehicles.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List its vehicles, and do not search.")] = False,
    whole: Annotated[bool, typer.Option("--whole", help="The photo is already cut to the vehicle.")] = False,
    at: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="Where it was taken; with --time.")
    ] = None,
    time: Annotated[
        str | None,
        typer.Option("--time", metavar="TIME", help="When the photo was taken, or the clip starts."),
    ] = None,
    camera: filters.Camera = None,
    same_camera: Annotated[
        bool, typer.Option("--same-camera", help="Also the sighting's own camera.")
    ] = False,
    max_speed: Annotated[
        float, typer.Option(metavar="KM/H", min=30, max=2000, help="The fastest it may have travelled.")
    ] = 200,
    ignore_plates: Annotated[
        bool, typer.Option("--ignore-plates", help="Go by appearance alone, as plates may have been swapped.")
    ] = False,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=200, help="The most candidates.")] = 20,
    crops: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the listed vehicles' pictures.")
    ] = None,
) -> None:
    """Ranks candidates for the same vehicle on other cameras, by how it looks."""
    if asking.export and asking.export.suffix.lower() != ".csv":
        raise InputError(
            "--export: candidates go only to a *.csv file, since on a map they would look like a route"
        )
    request = pb.SimilarRequest(
        camera=camera and sendable(camera),
        same_camera=same_camera,
        max_speed_kmh=max_speed,
        ignore_plates=ignore_plates,
        limit=limit,
        seen=_seen(asking.config, at, time),
        **asking.scope,
    )
    file = _read(subject)
    if file is None and (vehicle or listing or whole or at):
        raise InputError(f"{subject}: no such file; --vehicle, --list, --whole, --at and --time are for one")
    with _open(asking.config, asking.purpose) as reid:
        if file is not None:
            with blame(subject):
                found = (
                    [_whole(file)] if whole else reid.FindVehicles(pb.FindVehiclesRequest(file=file)).vehicles
                )
            number = None if listing else _chosen(found, vehicle, subject)
            if number is None:
                _show_vehicles(found, asking.as_json, crops)
                if listing:
                    return
                raise InputError(f"{subject} shows {len(found)} vehicles; choose one with --vehicle N")
            request.vehicle.CopyFrom(found[number - 1])
            if request.HasField("seen"):
                request.seen.time_ms += request.vehicle.offset_ms
        else:
            request.sighting_id = sendable(subject)
        answer = reid.Similar(request)
    _show(answer, asking)
    if file is None and not (answer.candidates or same_camera or camera):
        say("The sighting's own camera was left out; --same-camera adds it.")
    if crops:
        _save_crops(answer, request, asking, crops)


def _open(config: Config, purpose: str) -> AbstractContextManager["ReidServiceStub"]:
    from roadmesh.v1.reid_pb2_grpc import ReidServiceStub

    def local(store: "Store", _: Config) -> object:
        from roadmesh.inference.models import Models
        from roadmesh.reid.features import Features
        from roadmesh.reid.service import ReidService
        from roadmesh.reid.upkeep import OnDemand

        def vehicles_in(file: bytes) -> list[pb.PicturedVehicle]:
            from roadmesh.embedded import pictured

            return pictured.vehicles_in(file, config, models)

        models = Models(config)
        return ReidService(store, config, OnDemand(store, config, Features(models)), vehicles_in)

    return connected(config, ReidServiceStub, local, purpose)


def _read(subject: str) -> bytes | None:
    """None for what can only be a sighting's id."""
    try:
        with Path(subject).open("rb") as opened:
            file = opened.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not re.search(r"[/\\]|\.[A-Za-z]\w{1,3}$", subject):
            return None
        raise InputError(f"{subject}: {error.strerror}") from None
    if len(file) > _MAX_FILE_BYTES:
        raise InputError(f"{subject}: a photo or a clip may have {_MAX_FILE_BYTES >> 20} MiB; cut it shorter")
    return file


def _seen(config: Config, at: str | None, time: str | None) -> pb.SimilarRequest.Seen | None:
    if at is None and time is None:
        return None
    if at is None or time is None:
        raise InputError("--at and --time go together")
    with blame("--at"):
        lat, lon = parse_position(at)
    with blame("--time"):
        return pb.SimilarRequest.Seen(
            time_ms=parse_time(time, config.zone), position=Corner(lat=lat, lon=lon)
        )


def _whole(file: bytes) -> pb.PicturedVehicle:
    from roadmesh.inference.photo import decode_photo
    from roadmesh.reid.features import as_crop

    return pb.PicturedVehicle(crop=as_crop(decode_photo(file)))


def _chosen(found: Sequence[pb.PicturedVehicle], number: int | None, name: str) -> int | None:
    """From 1. None where the user must choose."""
    if not found:
        raise InputError(f"{name}: no vehicle was found in it. For a photo that is cut to one, add --whole")
    if number and number > len(found):
        raise InputError(f"--vehicle {number}: {name} shows {counted(len(found), 'vehicle')}")
    if number or len(found) == 1:
        return number or 1
    first, second = (one.box.width * one.box.height for one in found[:2])
    if first <= _MAIN_SUBJECT * second:
        return None
    say(f"Searching for the largest of {len(found)} vehicles. --list shows them; --vehicle N picks one.")
    return 1


def _show_vehicles(found: Sequence[pb.PicturedVehicle], as_json: bool, crops: Path | None) -> None:
    rows = (
        {
            "vehicle": number,
            "label": one.label or None,
            "color": one.color or None,
            "plate": one.plate or None,
            "box": [one.box.x, one.box.y, one.box.width, one.box.height] if one.HasField("box") else None,
            "offset_s": one.offset_ms / 1000 if one.HasField("offset_ms") else None,
        }
        for number, one in enumerate(found, 1)
    )
    emit(rows, as_json, _VEHICLE_COLUMNS, "No vehicle was found.")
    if crops:
        _save(crops, {f"vehicle-{number}": one.crop for number, one in enumerate(found, 1)})
    elif len(found) > 1:
        say("Add --crops DIR to save a picture of each.")


def _show(answer: pb.SimilarResponse, asking: Asking) -> None:
    rows = [_row(number, one, answer.model) for number, one in enumerate(answer.candidates, 1)]
    if asking.export:
        save(asking.export, map(str.encode, csv_lines(rows, [*_COLUMNS, "lat", "lon", "model"])))
        say(f"Wrote {asking.export}")
    else:
        emit(rows, asking.as_json, _COLUMNS)
    say(answer.summary, style="yellow" if answer.catching_up else None)
    warn_of_gaps(answer.coverage)


def _row(number: int, one: pb.Candidate, model: str) -> Row:
    is_placed = one.HasField("distance_m")
    return {
        "candidate": number,
        "similarity": round(one.similarity, 3),
        "review": enum_word(pb.Candidate.Review, one.review) if one.review else None,
        "plates": enum_word(pb.Candidate.Plates, one.plates) if one.plates else None,
        "distance_m": round(one.distance_m) if is_placed else None,
        "gap_s": round(one.gap_s, 1) if is_placed else None,
        "model": model,
    } | sighting_row(from_sighting(one.sighting))


def _save_crops(answer: pb.SimilarResponse, request: pb.SimilarRequest, asking: Asking, folder: Path) -> None:
    ids = {f"candidate-{number}": one.sighting.id for number, one in enumerate(answer.candidates, 1)}
    jpegs = {} if request.sighting_id else {"subject": request.vehicle.crop}
    with open_query(asking.config, asking.purpose) as query:
        for name, id in (ids | ({} if jpegs else {"subject": request.sighting_id})).items():
            jpegs[name] = query.GetCrop(GetCropRequest(sighting_id=id)).jpeg
    _save(folder, jpegs)


def _save(folder: Path, jpegs: dict[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--crops: {folder}: {error.strerror}") from None
    for name, jpeg in jpegs.items():
        save(folder / f"{name}.jpg", [jpeg])
    say(f"Wrote {counted(len(jpegs), 'picture')} to {folder}")
