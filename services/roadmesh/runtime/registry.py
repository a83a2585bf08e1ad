"""The registry of cameras: what the services need of it."""

from collections.abc import Callable, Mapping
from typing import Protocol

from roadmesh.v1.mesh_pb2 import CameraRecord

Cameras = Mapping[str, CameraRecord]
Edit = Callable[[dict[str, CameraRecord]], None]


class Registry(Protocol):
    """Any thread may call it. Failures are UnavailableError."""

    def cameras(self) -> Cameras:
        """By id, at most about a second old. It is cheap, and gives the last known ones during an outage.

        If none were ever known it fails, so that an outage cannot pass for an empty registry.
        """
        ...

    def change(self, edit: Edit) -> Cameras:
        """Lets `edit` alter a copy of the cameras, and stores all of its changes or none. It may run twice.

        A new camera is given its group and partition, and the group its topics. They go with its last camera.
        """
        ...

    def unfinished(self, group: str) -> set[str]:
        """The cameras whose video would be lost, not yet indexed, if this group's topics went now."""
        ...
