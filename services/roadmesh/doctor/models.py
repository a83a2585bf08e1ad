"""The models that run in the process. None is fetched or loaded."""

from collections.abc import Iterator

from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.doctor.checks import Check, Finding, failure, ok, warning
from roadmesh.domain.errors import InputError
from roadmesh.inference import cache
from roadmesh.inference.registry import Detectors


def detectors(config: Config) -> list[str]:
    """Those that have weights."""
    named = (config.detector, *(camera.detector for camera in config.cameras.values()))
    return [name for name in dict.fromkeys(named) if name and name != BACKGROUND_DETECTOR]


def check(config: Config) -> Check:
    return Check("models", lambda: _examine(config), "Run `roadmesh models`, which says more.")


def _examine(config: Config) -> Iterator[Finding]:
    for name in detectors(config):
        yield _detector(name, config)
    if all(cache.text_model(name).is_file() for name in (cache.TEXT_FINDER, cache.TEXT_READER)):
        yield ok("plate reading", "its two models are installed")
    else:
        yield failure("plate reading", "its models are missing", "Install the package rapidocr again.")


def _detector(name: str, config: Config) -> Finding:
    try:
        if entry := Detectors(config).find(name):
            return ok(name, f"registered, as version {entry.version}")
        cached = cache.cached_detector(name)
    except InputError as error:
        return failure(name, str(error), "Correct `detector`.")
    if cached.is_whole():
        return ok(name, f"prepared in {cached.folder}")
    if cache.has_export_extra() or config.storage:
        found = "it is not prepared here, so the first run must fetch it"
        return warning(name, found, "Run `roadmesh models` with this configuration.")
    mend = f"Run `{cache.install_export_extra()}`, and then `roadmesh models`."
    return failure(name, "it is not prepared, and what prepares it is not installed", mend)
