"""ControlService."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy

from grpc import ServicerContext, StatusCode

from roadmesh.access.audit import Terms
from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.grants import SITE, Grant, Source
from roadmesh.config import Config
from roadmesh.control.records import check_allowed, merged, shown
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError, UnavailableError
from roadmesh.domain.geo import distance_m
from roadmesh.runtime.placement import groups
from roadmesh.runtime.registry import Cameras, Edit, Registry
from roadmesh.store import Store, blanks, coverage
from roadmesh.v1 import control_pb2 as pb
from roadmesh.v1.control_pb2_grpc import ControlServiceServicer
from roadmesh.v1.mesh_pb2 import CameraRecord

MAX_IMPORTED = 500
"""In one call. With the default groups that is a thousand new partitions."""
_SAME_CAMERA_M = 1000


class ControlServicer(ControlServiceServicer):
    """Each change is tried on a copy, audited and then made."""

    def __init__(self, store: Store, registry: Registry, config: Config) -> None:
        self._store, self._registry = store, registry
        self._gate = Gate(store, config)
        self._networks = config.access.camera_networks

    def RegisterCamera(
        self, request: pb.RegisterCameraRequest, context: ServicerContext
    ) -> pb.RegisterCameraResponse:
        name, who = check_id(request.camera.id), caller.get()
        is_registered = name in self._registry.cameras()
        if is_registered and not self._grant(name).is_managed_by(who):
            raise DeniedError(f"camera {name!r} is not yours; pick another name")

        def register(cameras: dict[str, CameraRecord]) -> None:
            old = cameras.get(name)
            if old is not None and not is_registered:  # Somebody has just taken the name.
                self._gate.claims.camera(name, registered=True)
            cameras[name] = new = merged(old, request.camera, request.clear_position)
            if not who.is_admin:
                check_allowed(old, new, self._networks)
            is_changed = old != new or (request.private and not self._grant(name).private)
            if old is not None and is_changed and not request.update:
                reason = f"camera {name!r} exists with other settings; use --update to change them"
                context.abort(StatusCode.ALREADY_EXISTS, reason)

        tried = self._tried(register)[name]
        if not is_registered:
            _check_free(name, self._grant(name))
        self._gate.claims.camera(name, request.private, is_registered)
        self._gate.check_manages(camera=name)
        self._audit("register_camera", pb.RegisterCameraRequest(camera=shown(tried), private=request.private))
        self._gate.claims.show(name, self._grant(name))
        return pb.RegisterCameraResponse(camera=shown(self._change(register)[name]))

    def ListCameras(
        self, request: pb.ListCamerasRequest, context: ServicerContext
    ) -> Iterator[pb.ListCamerasResponse]:
        cameras, who = self._gate.listed(self._registry.cameras()), caller.get()
        grants = self._gate.grants.latest.fresh().cameras
        return (
            pb.ListCamerasResponse(camera=shown(cameras[name], grants.get(name, SITE).is_managed_by(who)))
            for name in sorted(cameras)
        )

    def PauseCameras(
        self, request: pb.PauseCamerasRequest, context: ServicerContext
    ) -> pb.PauseCamerasResponse:
        return pb.PauseCamerasResponse(cameras=self._set_paused(request.ids, True))

    def ResumeCameras(
        self, request: pb.ResumeCamerasRequest, context: ServicerContext
    ) -> pb.ResumeCamerasResponse:
        return pb.ResumeCamerasResponse(cameras=self._set_paused(request.ids, False))

    def RemoveCameras(
        self, request: pb.RemoveCamerasRequest, context: ServicerContext
    ) -> pb.RemoveCamerasResponse:
        self._check_manages(request.ids)
        removed: dict[str, CameraRecord] = {}

        def remove(cameras: dict[str, CameraRecord]) -> None:
            # A second run may find them gone, when the first was stored and only its answer was lost.
            removed.update(_named({**removed, **cameras}, request.ids))
            for name in removed:
                cameras.pop(name, None)
            for group in () if request.force else sorted(groups(removed) - groups(cameras)):
                if waiting := self._registry.unfinished(group):
                    reason = (
                        f"the topics of the group {group} would go, with video of {min(waiting)!r} that is "
                        "not yet indexed; pause the camera and let the services finish, or use --force"
                    )
                    context.abort(StatusCode.FAILED_PRECONDITION, reason)

        self._tried(remove)
        self._audit("remove_cameras", request)
        for name in removed:
            self._gate.claims.reserve(name)
        self._change(remove)
        blanks.note_removed(self._store, removed)
        return pb.RemoveCamerasResponse(cameras=map(shown, removed.values()))

    def ImportCameras(
        self, request: pb.ImportCamerasRequest, context: ServicerContext
    ) -> pb.ImportCamerasResponse:
        if len(request.cameras) > MAX_IMPORTED:
            raise InputError(f"one call may import {MAX_IMPORTED} cameras; send the list in parts")
        report, grants = pb.ImportCamerasResponse(), self._gate.grants.latest.fresh().cameras

        def take_in(cameras: dict[str, CameraRecord]) -> None:
            report.Clear()
            for index, given in enumerate(request.cameras):
                old = cameras.get(given.id)
                try:
                    if old is None:
                        _check_free(given.id, grants.get(given.id, SITE))
                    cameras[given.id] = new = _imported(old, given)
                except InputError as error:
                    report.rejected.add(index=index, reason=str(error))
                else:
                    report.imported += old is None
                    report.updated += old is not None and new != old
                    report.unchanged += new == old

        self._audit(
            "import_cameras", {"ids": [camera.id for camera in request.cameras if "://" not in camera.id]}
        )
        self._change(take_in)
        return report

    def _set_paused(self, names: Sequence[str], paused: bool) -> list[pb.Camera]:
        def switch(cameras: dict[str, CameraRecord]) -> None:
            for camera in _named(cameras, names).values():
                camera.paused = paused

        self._check_manages(names)
        self._audit("pause_cameras" if paused else "resume_cameras", {"ids": list(names)})
        return [shown(camera) for camera in _named(self._change(switch), names).values()]

    def _check_manages(self, names: Sequence[str]) -> None:
        for name in _named(self._gate.listed(self._registry.cameras()), names):
            self._gate.check_manages(camera=name)

    def note_cameras(self, cameras: Cameras | None = None) -> None:
        """For coverage, which must not learn a name that only a private upload has used."""
        cameras = self._registry.cameras() if cameras is None else cameras
        grants = self._gate.grants.latest.fresh().cameras
        listed = {name: one for name, one in cameras.items() if not grants.get(name, SITE).unlisted}
        coverage.note_cameras(self._store, listed)

    def _change(self, edit: Edit) -> Cameras:
        cameras = self._registry.change(edit)
        with suppress(UnavailableError):  # The change has been made, and control notes it again soon.
            self.note_cameras(cameras)
        return cameras

    def _tried(self, edit: Edit) -> Cameras:
        cameras = deepcopy(dict(self._registry.cameras()))
        edit(cameras)
        return cameras

    def _grant(self, name: str) -> Grant:
        return self._gate.grants.get(Source("camera", name)) or SITE

    def _audit(self, action: str, terms: Terms) -> None:
        self._gate.audit(action, terms, needs_purpose=False)


def _check_free(name: str, grant: Grant) -> None:
    """Or whoever took a name first would own the camera that an admin later registers under it."""
    if grant.owner not in ("", caller.get().name) and caller.get().is_admin:
        raise InputError(
            f"the name {name!r} belongs to {grant.owner}; pick another, or take it with "
            "`roadmesh grants set --owner ''`"
        )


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


def _named(cameras: Cameras, names: Sequence[str]) -> Cameras:
    if not names:
        raise InputError("no camera is named")
    for name in names:
        if name not in cameras:
            raise NotFoundError(f"there is no camera {check_id(name)!r}")
    return {name: cameras[name] for name in names}
