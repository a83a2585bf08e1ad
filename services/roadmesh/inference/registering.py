"""Puts a detector into the registry."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.inference import cache
from roadmesh.inference.cache import PreparedDetector
from roadmesh.inference.foreign.description import Description
from roadmesh.inference.foreign.labels import Labels
from roadmesh.inference.registry import NAME, VERSION, Detectors, Entry
from roadmesh.storage import folders

_ORIGINALS = ("*.json", "*.safetensors")

Maker = Callable[[PreparedDetector, Path], tuple[str, str]]
"""Fills the detector's folder and perhaps the originals'. Gives a summary, and the content's digest."""


def register(config: Config, name: str, version: str | None, owner: str, make: Maker) -> Entry:
    """What is registered already is left as it is, and its files are put back if they are missing."""
    if not NAME.fullmatch(name) or name == BACKGROUND_DETECTOR:
        raise InputError(
            f"{name!r} cannot name a detector: use up to 63 of a-z, 0-9, - and _, and not background"
        )
    if version is not None and not VERSION.fullmatch(version):
        raise InputError(f"--version: {version!r} should be up to 40 letters, digits, dots, - and _")
    if not owner.isprintable() or not 0 < len(owner) <= 200:
        raise InputError("--owner: it should be one line, of at most 200 characters")
    registry = Detectors(config)
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        prepared, originals = PreparedDetector(Path(first)), Path(second)
        summary, content = make(prepared, originals)
        earlier = registry.entries(name)
        serial = earlier[-1].serial + 1 if earlier else 1
        if version is None:
            is_same = earlier and earlier[-1].content == content
            numbers = (int(entry.version) for entry in earlier if entry.version.isdecimal())
            version = earlier[-1].version if is_same else str(max(numbers, default=0) + 1)
        entry = next((entry for entry in earlier if entry.version == version), None) or Entry(
            name=name,
            version=version,
            owner=owner,
            serial=serial,
            summary=f"{summary}; finds {', '.join(prepared.read_manifest()[0].labels())}",
            content=content,
            has_original=any(originals.iterdir()),
        )
        if entry.content != content:
            raise InputError(f"{entry.title} is registered, and is another model; give a new --version")
        prepared.entitle(entry.title)
        folders.publish(registry.blobs, f"{entry.prefix}/prepared", prepared.folder)
        if entry.has_original:
            folders.publish(registry.blobs, f"{entry.prefix}/original", originals)
        registry.add(entry)
    return entry


def from_onnx(path: Path, description: Description, labels: Labels | None) -> Maker:
    def make(prepared: PreparedDetector, _: Path) -> tuple[str, str]:
        from roadmesh.inference.foreign.wrapping import wrap

        try:
            wrap(path, description, labels, prepared)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return f"{path.name}, read as {description.layout}", digest(prepared.manifest.read_text())

    return make


def from_hugging_face(source: str) -> Maker:
    """By its name there, or its folder."""

    def make(prepared: PreparedDetector, originals: Path) -> tuple[str, str]:
        cache.source_identity(source)
        is_folder = Path(source).is_dir()
        folder = Path(source).absolute() if is_folder else _downloaded(source)
        exported = cache.prepared_detector(str(folder))
        for path in exported.folder.iterdir():
            (prepared.folder / path.name).symlink_to(path.absolute())
        for path in (path for pattern in _ORIGINALS for path in folder.glob(pattern)):
            (originals / path.name).symlink_to(path)
        return folder.name if is_folder else source, cache.source_identity(str(folder))

    return make


def _downloaded(name: str) -> Path:
    if not cache.has_export_extra():
        raise InputError(f"registering {name} needs the export extra. Run: {cache.install_export_extra()}")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=list(_ORIGINALS)))
    except Exception as error:  # The hub and its HTTP client each have their own kinds.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{name} is no file or folder, and could not be fetched from Hugging Face: {cause}"
        ) from None
