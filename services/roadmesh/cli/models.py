"""`roadmesh models`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import logs
from roadmesh.cli import options as shared
from roadmesh.cli.output import Row, emit
from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.config.storage import Storage, bucket_url
from roadmesh.domain.errors import InputError

logger = logging.getLogger(__name__)


def models(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME_OR_FOLDER]",
            help="A Hugging Face or registered detector; the configured one by default.",
        ),
    ] = None,
    repository: Annotated[
        str | None,
        typer.Option(
            "--repository",
            metavar="DIR_OR_URL",
            help="Write a Triton model repository to this folder, or to s3://BUCKET/PREFIX.",
        ),
    ] = None,
    device: shared.DeviceName = None,
    precision: shared.PrecisionName = None,
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Fetches, exports and quantises a detector, and says how each model runs on this machine."""
    chosen = shared.settings(config, data=data, detector=name, device=device, precision=precision)
    logs.configure(chosen, "models")
    names = [
        chosen.detector,
        *(camera.detector for camera in chosen.cameras.values() if camera.detector and not name),
    ]
    neural = [name for name in dict.fromkeys(names) if name != BACKGROUND_DETECTOR]
    if repository is None:
        if not chosen.triton:
            _publish(chosen, neural)
        emit(_loaded(chosen, list(dict.fromkeys(names))), as_json, ("role", "model", "runs_on", "cached_in"))
        return
    if device or precision:
        raise InputError("--repository takes no --device or --precision: Triton's configuration sets those")
    target = _target(repository, chosen)
    _publish(chosen, neural)
    from roadmesh.inference.registry import Detectors
    from roadmesh.inference.triton.repository import fill, fill_bucket

    prepare = Detectors(chosen).prepared
    wanted = (neural, prepare, chosen.reid.model if chosen.reid.enabled else "")
    written = fill(target, *wanted) if isinstance(target, Path) else fill_bucket(target, *wanted)
    rows: list[Row] = [{"role": role, "model": model, "folder": str(path)} for role, model, path in written]
    emit(rows, as_json, ("role", "model", "folder"))


def _target(repository: str, config: Config) -> Path | Storage:
    try:
        url = bucket_url(repository)
    except ValueError as error:
        raise InputError(f"--repository {error}") from None
    if url is None:
        if Path(repository).is_file():
            raise InputError(f"--repository: {repository} is a file, and must be a folder")
        return Path(repository)
    if not (config.storage and config.storage.is_bucket):
        raise InputError("--repository takes a bucket's endpoint and keys from `storage`; give a --config")
    return config.storage.model_copy(update={"url": url})


def _publish(config: Config, detectors: list[str]) -> None:
    from roadmesh.inference.appearance import prepared_appearance
    from roadmesh.inference.cache import publish, publish_detector
    from roadmesh.inference.registry import Detectors

    if config.storage:
        for detector in detectors:
            if not Detectors(config).find(detector):
                publish_detector(detector, config.storage)
            logger.info("%s is in %s, for other machines to fetch", detector, config.storage.url)
        if config.reid.enabled:
            publish(prepared_appearance(config.reid.model, config.storage).parent, config.storage)


def _loaded(config: Config, detectors: list[str]) -> list[Row]:
    from roadmesh.inference.models import TEXT_FINDER, TEXT_READER, Models
    from roadmesh.inference.registry import Detectors

    loaded = Models(config)
    rows: list[Row] = []
    for detector in detectors:
        if detector == BACKGROUND_DETECTOR:
            rows.append(_row("detector", detector, "OpenCV on the CPU, with no weights"))
        else:
            runs_on = loaded.detector(detector).network.description
            folder = None if config.triton else str(Detectors(config).prepared(detector).folder)
            rows.append(_row("detector", detector, runs_on, folder))
    rows.append(_row("text finder", TEXT_FINDER, loaded.text_finder.network.description))
    rows.append(_row("text reader", TEXT_READER, loaded.text_reader.network.description))
    if config.reid.enabled:
        rows.append(_row("appearance", config.reid.model, loaded.appearance.network.description))
    return rows


def _row(role: str, model: str, runs_on: str, folder: str | None = None) -> Row:
    return {"role": role, "model": model, "runs_on": runs_on, "cached_in": folder}
