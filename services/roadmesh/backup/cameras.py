"""The registry of cameras, as a line of JSON for each."""

from functools import partial
from pathlib import Path

from google.protobuf import json_format

from roadmesh.backup.manifest import CAMERAS
from roadmesh.domain.batches import chunks
from roadmesh.runtime.registry import Registry
from roadmesh.v1.mesh_pb2 import CameraRecord

_ADDED_TOGETHER = 500


def save(registry: Registry, folder: Path) -> int:
    cameras = registry.cameras()
    lines = (json_format.MessageToJson(cameras[id], indent=None) + "\n" for id in sorted(cameras))
    (folder / CAMERAS).write_text("".join(lines))
    return len(cameras)


def restore(folder: Path, registry: Registry) -> int:
    """Adds those that are not registered, each to its group, and counts them."""

    def add(some: list[CameraRecord], cameras: dict[str, CameraRecord]) -> None:
        for camera in some:
            cameras.setdefault(camera.id, camera)

    saved = (json_format.Parse(line, CameraRecord()) for line in (folder / CAMERAS).read_text().splitlines())
    registered = registry.cameras()
    missing = [camera for camera in saved if camera.id not in registered]
    for some in chunks(missing, _ADDED_TOGETHER):
        registry.change(partial(add, some))
    return len(missing)
