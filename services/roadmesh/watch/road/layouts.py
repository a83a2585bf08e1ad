"""Each camera's lines and zones."""

import time

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.store.shelves import Shelves, change
from roadmesh.v1 import road_pb2 as pb
from roadmesh.watch.road.checks import checked
from roadmesh.watch.road.plan import Plan

MAX_AGE_S = 2.0
_CAMERAS, _KEY = "road.cameras", "layout"


class ChangedError(InputError):
    """Somebody else has saved the layout since it was read."""


class Layouts:
    """Any thread may call it."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._plans: dict[str, tuple[float, Plan]] = {}

    def get(self, camera: str) -> pb.Layout:
        """Of version 0 if the camera never had one."""
        return pb.Layout.FromString(self._shelves.get(_shelf(camera), _KEY) or b"")

    def set(self, camera: str, layout: pb.Layout, replaces: int | None = None) -> pb.Layout:
        """`replaces` is the version that it must still have. Saving what it holds changes nothing."""
        new = checked(layout)

        def edit(stored: bytes | None) -> bytes | None:
            old = pb.Layout.FromString(stored or b"")
            new.version = old.version
            if new == old:
                return stored
            if replaces not in (None, old.version):
                raise ChangedError(f"somebody has changed the layout of camera {camera!r} since it was read")
            new.version += 1
            return new.SerializeToString()

        self._shelves.put(_CAMERAS, {camera: b"1"})
        change(self._shelves, _shelf(camera), _KEY, edit)
        self._plans.pop(camera, None)
        return new

    def cameras(self) -> list[str]:
        """Those that have ever had one."""
        return [camera for camera, _ in self._shelves.scan(_CAMERAS)]

    def plan(self, camera: str, columns: int, rows: int) -> Plan:
        """For a picture of this size. Call it for each frame: the store is read only now and then."""
        read_s, plan = self._plans.get(camera, (0.0, None))
        is_of_size = plan is not None and (plan.columns, plan.rows) == (columns, rows)
        if plan is None or not is_of_size or time.monotonic() - read_s >= MAX_AGE_S:
            layout = self.get(camera)
            if plan is None or not is_of_size or plan.version != layout.version:
                plan = Plan(layout, columns, rows)
            self._plans[camera] = time.monotonic(), plan
        return plan


def _shelf(camera: str) -> str:
    return f"road.layout.{digest(camera)}"
