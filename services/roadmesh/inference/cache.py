"""The per-user cache of prepared detectors."""

import hashlib
import json
import logging
import multiprocessing
import os
import re
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path

import platformdirs
from filelock import FileLock

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.inference.detector import DetectorSpec

INSTALL_EXPORT_EXTRA = "pip install '.[export]'"
_FORMAT = 1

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

    def write_manifest(self, spec: DetectorSpec) -> None:
        with self.onnx.open("rb") as weights:
            checksum = hashlib.file_digest(weights, "sha256").hexdigest()
        (self.folder / "manifest.json").write_text(json.dumps({"sha256": checksum} | asdict(spec)))

    def read_manifest(self) -> tuple[DetectorSpec, str]:
        """The spec, and the checksum of the weights."""
        manifest = json.loads((self.folder / "manifest.json").read_bytes())
        size = manifest["size"]
        return DetectorSpec(manifest["classes"], size and tuple(size)), manifest["sha256"]


def has_export_extra() -> bool:
    return all(find_spec(module) for module in ("torch", "transformers", "nncf", "onnx"))


def prepared_detector(name: str) -> PreparedDetector:
    """The detector with this Hugging Face name or in this folder, which is prepared on first use."""
    folder = _cache_root() / f"{re.sub(r'[^A-Za-z0-9]+', '-', name)[-60:].strip('-')}-{_identity(name)[:8]}"
    if not folder.exists():
        if not has_export_extra():
            raise InputError(
                f"the detector {name} has not been prepared, and that needs the export extra. "
                f"In a roadmesh checkout, run: {INSTALL_EXPORT_EXTRA}"
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _prepare(name, folder)
    return PreparedDetector(folder)


def _cache_root() -> Path:
    return Path(os.environ.get("ROADMESH_MODELS") or platformdirs.user_cache_path("roadmesh") / "models")


def _identity(name: str) -> str:
    """A folder whose weights were saved again is a new model."""
    source = Path(name)
    if not source.is_dir():
        return digest(_FORMAT, name)
    files = sorted([*source.glob("*.json"), *source.glob("*.safetensors")])
    return digest(_FORMAT, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _prepare(name: str, folder: Path) -> None:
    logger.info("Fetching, exporting and quantising %s. This is done once, and takes a minute or two.", name)
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    # In a process of its own, so that the gigabytes that torch takes are given back.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_export, name, partial).result()
    partial.rename(folder)


def _export(name: str, folder: Path) -> None:
    from roadmesh.inference.export import export

    export(name, folder)
