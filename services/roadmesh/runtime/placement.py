"""Gives each new camera its group and partition.

Beside its cameras a registry stores the places of removed ones, for as long as their group exists.
"""

from collections import Counter
from collections.abc import Callable
from itertools import count

from roadmesh.domain.cameras import check_group, check_id
from roadmesh.domain.errors import InputError
from roadmesh.runtime.registry import Cameras, Edit
from roadmesh.v1.mesh_pb2 import CameraRecord


def present(stored: Cameras) -> dict[str, CameraRecord]:
    return {name: camera for name, camera in stored.items() if not camera.removed}


def groups(cameras: Cameras) -> set[str]:
    return {camera.group for camera in cameras.values()}


def place_of(camera: CameraRecord) -> CameraRecord:
    return CameraRecord(id=camera.id, group=camera.group, partition=camera.partition, removed=True)


def changes(stored: Cameras, wanted: Cameras) -> dict[str, bytes | None]:
    """What to write, by id. None deletes."""
    written = {name: c.SerializeToString() for name, c in wanted.items() if c != stored.get(name)}
    return dict.fromkeys(stored.keys() - wanted.keys()) | written


def edited(stored: Cameras, edit: Edit, group_size: float, partitions: Callable[[str], int]) -> Cameras:
    """What to store after the edit. The places of a group that it empties stay until the next one."""
    before = present(stored)
    after = {name: CameraRecord.FromString(camera.SerializeToString()) for name, camera in before.items()}
    edit(after)
    loads = _Loads(group_size, partitions)
    # A camera that has a place takes it first, and a named group is filled before an automatic choice.
    for name in sorted(
        after, key=lambda name: (name not in before, name not in stored, not after[name].group)
    ):
        camera, old = after[name], stored.get(name)
        camera.id = name
        if name in before and camera.group not in ("", before[name].group):
            raise InputError(f"camera {name!r} is in the group {before[name].group}; remove it to move it")
        is_back = old and camera.group in ("", old.group) and old.partition < partitions(old.group)
        if old and (name in before or is_back):
            camera.group, camera.partition = old.group, old.partition
        else:
            check_id(name)
            camera.group = check_group(camera.group or loads.group_with_room())
            camera.partition = loads.lightest(camera.group)
        loads.add(camera)
    used = groups(before) | groups(after)
    return {name: place_of(camera) for name, camera in stored.items() if camera.group in used} | after


class _Loads:
    def __init__(self, group_size: float, partitions: Callable[[str], int]) -> None:
        self._group_size, self._partitions = group_size, partitions
        self._by_group: Counter[str] = Counter()
        self._by_partition: Counter[tuple[str, int]] = Counter()

    def add(self, camera: CameraRecord) -> None:
        self._by_group[camera.group] += 1
        self._by_partition[camera.group, camera.partition] += 1

    def group_with_room(self) -> str:
        automatic = (f"auto{number}" for number in count(1))
        return next(group for group in automatic if self._by_group[group] < self._group_size)

    def lightest(self, group: str) -> int:
        return min(range(self._partitions(group)), key=lambda number: self._by_partition[group, number])
