"""ControlService."""

from collections.abc import Iterator, Sequence
from typing import NoReturn

from grpc import ServicerContext, StatusCode

from roadmesh.control.records import merged, shown
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import distance_m
from roadmesh.runtime.placement import groups
from roadmesh.runtime.registry import Cameras, Registry
from roadmesh.v1 import control_pb2 as pb
from roadmesh.v1.control_pb2_grpc import ControlServiceServicer
from roadmesh.v1.mesh_pb2 import CameraRecord

MAX_IMPORTED = 500
"""In one call. With the default groups that is a thousand new partitions."""
_SAME_CAMERA_M = 1000

Context = ServicerContext | None


class ControlServicer(ControlServiceServicer):
    """Called with no context it stands in for a stub, and raises InputError where it would abort."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def RegisterCamera(
        self, request: pb.RegisterCameraRequest, context: Context = None
    ) -> pb.RegisterCameraResponse:
        name = check_id(request.camera.id)

        def register(cameras: dict[str, CameraRecord]) -> None:
            old = cameras.get(name)
            cameras[name] = merged(old, request.camera, request.clear_position)
            if old is not None and old != cameras[name] and not request.update:
                reason = f"camera {name!r} exists with other settings; use --update to change them"
                _refuse(context, StatusCode.ALREADY_EXISTS, reason)

        return pb.RegisterCameraResponse(camera=shown(self._registry.change(register)[name]))

    def ListCameras(
        self, request: pb.ListCamerasRequest, context: Context = None
    ) -> Iterator[pb.ListCamerasResponse]:
        cameras = self._registry.cameras()
        return (pb.ListCamerasResponse(camera=shown(cameras[name])) for name in sorted(cameras))

    def PauseCameras(
        self, request: pb.PauseCamerasRequest, context: Context = None
    ) -> pb.PauseCamerasResponse:
        return pb.PauseCamerasResponse(cameras=self._set_paused(request.ids, True, context))

    def ResumeCameras(
        self, request: pb.ResumeCamerasRequest, context: Context = None
    ) -> pb.ResumeCamerasResponse:
        return pb.ResumeCamerasResponse(cameras=self._set_paused(request.ids, False, context))

    def RemoveCameras(
        self, request: pb.RemoveCamerasRequest, context: Context = None
    ) -> pb.RemoveCamerasResponse:
        removed: dict[str, CameraRecord] = {}

        def remove(cameras: dict[str, CameraRecord]) -> None:
            # A second run may find them gone, when the first was stored and only its answer was lost.
            removed.update(_named({**removed, **cameras}, request.ids, context))
            for name in removed:
                cameras.pop(name, None)
            for group in () if request.force else sorted(groups(removed) - groups(cameras)):
                if waiting := self._registry.unfinished(group):
                    reason = (
                        f"the topics of the group {group} would go, with video of {min(waiting)!r} that is "
                        "not yet indexed; pause the camera and let the services finish, or use --force"
                    )
                    _refuse(context, StatusCode.FAILED_PRECONDITION, reason)

        self._registry.change(remove)
        return pb.RemoveCamerasResponse(cameras=map(shown, removed.values()))

    def ImportCameras(
        self, request: pb.ImportCamerasRequest, context: Context = None
    ) -> pb.ImportCamerasResponse:
        if len(request.cameras) > MAX_IMPORTED:
            raise InputError(f"one call may import {MAX_IMPORTED} cameras; send the list in parts")
        report = pb.ImportCamerasResponse()

        def take_in(cameras: dict[str, CameraRecord]) -> None:
            report.Clear()
            for index, given in enumerate(request.cameras):
                old = cameras.get(given.id)
                try:
                    cameras[given.id] = new = _imported(old, given)
                except InputError as error:
                    report.rejected.add(index=index, reason=str(error))
                else:
                    report.imported += old is None
                    report.updated += old is not None and new != old
                    report.unchanged += new == old

        self._registry.change(take_in)
        return report

    def _set_paused(self, names: Sequence[str], paused: bool, context: Context) -> list[pb.Camera]:
        def switch(cameras: dict[str, CameraRecord]) -> None:
            for camera in _named(cameras, names, context).values():
                camera.paused = paused

        return [shown(camera) for camera in _named(self._registry.change(switch), names, context).values()]


def _imported(old: CameraRecord | None, given: pb.Camera) -> CameraRecord:
    new = merged(old, given)
    if old is None:
        return new
    new.paused, new.group = old.paused, old.group
    apart_m = distance_m(old.position.lat, old.position.lon, new.position.lat, new.position.lon)
    if old.HasField("position") and apart_m > _SAME_CAMERA_M:
        raise InputError(
            f"camera {old.id!r} is registered {apart_m / 1000:,.1f} km away; tell two lists apart with "
            "--prefix, or move it with `cameras add --update`"
        )
    return new


def _named(cameras: Cameras, names: Sequence[str], context: Context) -> Cameras:
    if not names:
        raise InputError("no camera is named")
    for name in names:
        if name not in cameras:
            _refuse(context, StatusCode.NOT_FOUND, f"there is no camera {check_id(name)!r}")
    return {name: cameras[name] for name in names}


def _refuse(context: Context, code: StatusCode, reason: str) -> NoReturn:
    if context is not None:
        context.abort(code, reason)
    raise InputError(reason)
