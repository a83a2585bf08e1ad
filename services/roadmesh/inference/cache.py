"""Where the weights are: the per-user cache of prepared detectors, and the text models' package."""

import json
import logging
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from importlib.metadata import distribution, requires
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import TYPE_CHECKING
from uuid import uuid4

import platformdirs
from filelock import FileLock, Timeout

from roadmesh.config import DEFAULT_DETECTOR
from roadmesh.config.storage import Storage
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.files import sha256_of
from roadmesh.inference.detector import DetectorSpec

if TYPE_CHECKING:
    from roadmesh.storage import Blobs

TEXT_FINDER = "PP-OCRv6_det_small"
TEXT_READER = "PP-OCRv6_rec_small"
DETECTOR = "detector"
REFUSED = 65
"""The export process's exit status where the model is at fault. Its last line says why."""
_FORMAT = 2
_PARTIAL = ".roadmesh-partial"
_PUBLISHED = "models"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PreparedDetector:
    folder: Path

    @property
    def onnx(self) -> Path:
        return self.folder / "f32.onnx"

    @property
    def int8(self) -> Path:
        return self.folder / "int8.xml"

    @property
    def manifest(self) -> Path:
        return self.folder / "manifest.json"

    def is_whole(self) -> bool:
        return all(map(Path.is_file, (self.onnx, self.int8, self.int8.with_suffix(".bin"), self.manifest)))

    def write_manifest(self, spec: DetectorSpec) -> None:
        fields = asdict(spec)
        if not spec.letterbox:  # An older roadmesh may share the cache.
            del fields["letterbox"]
        self.manifest.write_text(json.dumps({"sha256": sha256_of(self.onnx)} | fields))

    def entitle(self, title: str) -> None:
        """Makes a registered name and version part of the weights' identity."""
        manifest = json.loads(self.manifest.read_bytes())
        self.manifest.unlink()  # It may be a link into the cache.
        self.manifest.write_text(json.dumps(manifest | {"title": title}))

    def read_manifest(self) -> tuple[DetectorSpec, str]:
        """The spec, and the identity of the weights."""
        manifest = json.loads(self.manifest.read_bytes())
        weights, size = manifest.pop("sha256"), manifest.pop("size")
        if title := manifest.pop("title", None):
            weights = f"{title} {digest(weights, size, manifest)}"
        return DetectorSpec(size=size and tuple(size), **manifest), weights


def has_export_extra() -> bool:
    return all(map(find_spec, ("nncf", "onnx", "timm", "torch", "torchvision", "transformers")))


def install_export_extra() -> str:
    """The shell command that adds the extra to this environment, however roadmesh came into it.

    It names the extra's packages, because no index has roadmesh, and its wheel or checkout may be gone.
    """
    entries = (entry.partition(";") for entry in requires("roadmesh") or [])
    packages = [package.strip() for package, _, marker in entries if "export" in marker]
    # Environments that uv makes have no pip.
    with_pip, with_uv = (
        [sys.executable, "-m", "pip", "install"],
        ["uv", "pip", "install", "-p", sys.executable],
    )
    return shlex.join([*(with_pip if find_spec("pip") else with_uv), *packages])


def source_identity(name: str) -> str:
    """A folder is known by its content, so it may be moved or copied, and changed weights are a new model."""
    source = Path(name)
    if source.is_dir():
        if not (source / "config.json").is_file():
            raise InputError(f"{name} is not a Hugging Face model's folder: it has no config.json")
        files = sorted([*source.glob("*.json"), *source.glob("*.safetensors")])
        return digest(_FORMAT, [(file.name, sha256_of(file)) for file in files])
    if source.exists() or not _HUB_NAME.fullmatch(name):
        raise InputError(f"{name} is neither a folder nor a Hugging Face name, such as {DEFAULT_DETECTOR}")
    return digest(_FORMAT, name)


def cached_detector(name: str) -> PreparedDetector:
    """Its place in the cache, where it may not be yet."""
    title = "folder" if Path(name).is_dir() else re.sub(r"[^A-Za-z0-9]+", "-", name)[-60:].strip("-")
    return PreparedDetector(_cache_root() / f"{title}-{source_identity(name)[:8]}")


def prepared_detector(name: str, storage: Storage | None = None) -> PreparedDetector:
    """The detector with this Hugging Face name or in this folder.

    On first use it is taken from `storage`, if it is published there, and otherwise prepared.
    """
    prepared = cached_detector(name)
    prepare(name, prepared.folder, prepared.is_whole, storage)
    return prepared


def prepare(
    name: str, folder: Path, is_whole: Callable[[], bool], storage: Storage | None, role: str = DETECTOR
) -> None:
    """Fills a model's folder in the cache, unless it is whole."""
    if is_whole():
        return
    if storage:
        from roadmesh.storage import Blobs

        with _cache_lock():
            if is_whole() or _fetch(Blobs(storage), f"{_PUBLISHED}/{folder.name}", folder):
                return
    if not has_export_extra():
        places = f"{_cache_root()} or {storage.url}" if storage else _cache_root()
        raise InputError(
            f"the {role} {name} is not in {places}, and preparing it needs the export extra, "
            f"roadmesh[export]. Install that, and try again:\n{install_export_extra()}"
        )
    with _cache_lock():
        if not is_whole():
            _prepare(name, folder, role)


def publish_detector(name: str, storage: Storage) -> None:
    publish(prepared_detector(name, storage).folder, storage)


def publish(folder: Path, storage: Storage) -> None:
    from roadmesh.storage import Blobs, folders

    folders.publish(Blobs(storage), f"{_PUBLISHED}/{folder.name}", folder)


def fetched(blobs: "Blobs", prefix: str, title: str) -> Path | None:
    """The cache's copy of a published folder that never changes, or None if there is no such folder."""
    folder = _cache_root() / title
    if not folder.is_dir():
        with _cache_lock():
            if not (folder.is_dir() or _fetch(blobs, prefix, folder)):
                return None
    return folder


def text_model(name: str) -> Path:
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx")))


def _cache_root() -> Path:
    chosen = os.environ.get("ROADMESH_MODELS") or platformdirs.user_cache_path("roadmesh") / "models"
    return Path(chosen).expanduser()


def _cache_lock() -> AbstractContextManager[object]:
    """One for all models: an export takes gigabytes, and its holder may clear what a killed one left."""
    try:
        _cache_root().mkdir(parents=True, exist_ok=True)
        lock = FileLock(_cache_root() / "prepare.lock")
        try:
            return lock.acquire(blocking=False)
        except Timeout:
            logger.info("Waiting for another roadmesh that is preparing a detector")
            return lock.acquire()
    except OSError as error:
        raise InputError(
            f"the model cache {_cache_root()} cannot be written ({error.strerror}); "
            "name another folder in ROADMESH_MODELS"
        ) from None


def _fetch(blobs: "Blobs", prefix: str, folder: Path) -> bool:
    from roadmesh.storage import folders

    with _partial(folder) as partial:
        if found := folders.fetch(blobs, prefix, partial):
            partial.rename(folder)
            logger.info("Fetched %s from %s", folder.name, blobs.name)
    return found


def _prepare(name: str, folder: Path, role: str = DETECTOR) -> None:
    steps = "Fetching, exporting and quantising" if role == DETECTOR else "Fetching and exporting"
    logger.info("%s %s. This is done once, and takes a minute or two.", steps, name)
    with _partial(folder) as partial:
        _export(name, partial, *([] if role == DETECTOR else [role]))
        for path in partial.iterdir():
            with path.open("r+b") as file:
                os.fsync(file)
        partial.rename(folder)


@contextmanager
def _partial(folder: Path) -> Iterator[Path]:
    """An empty folder, to be filled and then renamed to this one."""
    for stale in [folder, *folder.parent.glob(f"*{_PARTIAL}")]:
        shutil.rmtree(stale, ignore_errors=True)
    partial = folder.with_name(uuid4().hex + _PARTIAL)
    partial.mkdir()
    try:
        yield partial
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _export(name: str, folder: Path, *role: str) -> None:
    """In a process of its own, so that the gigabytes that torch takes are given back."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "roadmesh.inference.export", name, str(folder)]
    with Popen([*command, *role], stdin=PIPE, stdout=DEVNULL, stderr=PIPE) as child:
        assert child.stderr
        last_line = child.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        status = child.wait()
    if status == REFUSED:
        raise InputError(last_line)
    if status:
        cause = f"it was ended by signal {-status}, perhaps for lack of memory" if status < 0 else last_line
        raise UnavailableError(f"the export of {name} failed: {cause}")
