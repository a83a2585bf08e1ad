"""`roadmesh plates`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.output import Row, emit, say
from roadmesh.config import Config
from roadmesh.config.rpc import Server
from roadmesh.domain.errors import InputError
from roadmesh.v1.records_pb2 import Rect

_Reader = Callable[[Path], list[Row]]


class _BadPictureError(InputError):
    """The other pictures can still be read."""


def plates(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", show_default=False)],
    detector: shared.DetectorName = None,
    device: shared.DeviceName = None,
    precision: shared.PrecisionName = None,
    as_json: shared.Json = False,
    data: shared.Data = None,
    server: shared.ServerAddress = None,
    config: shared.ConfigFile = None,
) -> None:
    """Reads every plate in each photograph, best first."""
    chosen = shared.settings(config, server, detector=detector, device=device, precision=precision)
    if chosen.server and (detector or device or precision):
        raise InputError("a server uses its own models; leave out --detector, --device and --precision")
    table: list[Row] = []
    failed = False
    with _remote(chosen.server) if chosen.server else _local(chosen) as read:
        for path in images:
            try:
                found = read(path)
            except _BadPictureError as error:
                say(f"error: {path}: {error}", style="red")
                failed = True
                continue
            if as_json:
                emit([{"file": str(path), "plates": found}], True, ())
            else:
                none: Row = dict.fromkeys(("text", "confidence", "box"))
                table += [{"file": path, **plate} for plate in found or [none]]
    emit(table, False, ("file", "text", "confidence", "box"))
    raise typer.Exit(int(failed))


@contextmanager
def _local(config: Config) -> Iterator[_Reader]:
    from roadmesh.domain.boxes import to_rect
    from roadmesh.inference.models import Models
    from roadmesh.inference.photo import decode_photo
    from roadmesh.recognize.photo import plates_in

    models = Models(config)

    def read(path: Path) -> list[Row]:
        try:
            image = decode_photo(path)
        except InputError as error:
            raise _BadPictureError(error) from None
        found = plates_in(image, models, config.detector)
        return [_row(plate.text, plate.confidence, to_rect(plate.box)) for plate in found]

    yield read


@contextmanager
def _remote(server: Server) -> Iterator[_Reader]:
    import grpc

    from roadmesh import rpc
    from roadmesh.v1.recognize_pb2 import RecognizeRequest
    from roadmesh.v1.recognize_pb2_grpc import RecognizeServiceStub

    most_mib = 64

    def read(path: Path) -> list[Row]:
        try:
            with path.open("rb") as file:
                image = file.read(most_mib * 2**20 + 1)
        except OSError as error:
            raise _BadPictureError(error.strerror) from None
        if len(image) > most_mib * 2**20:
            raise _BadPictureError(f"a server takes a picture of up to {most_mib} MiB")
        try:
            found = RecognizeServiceStub(channel).Recognize(RecognizeRequest(image=image)).plates
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.INVALID_ARGUMENT:
                raise _BadPictureError(error.details()) from None
            raise
        return [_row(plate.text, plate.confidence, plate.box) for plate in found]

    with rpc.channel(server) as channel, rpc.translated(server.address):
        yield read


def _row(text: str, confidence: float, box: Rect) -> Row:
    return {"text": text, "confidence": round(confidence, 3), "box": [box.x, box.y, box.width, box.height]}
