"""Whether the caller may push to a camera. While the store is down, the last known grants decide."""

from collections.abc import Sequence
from contextlib import suppress

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.grants import SITE, Grant
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.v1.records_pb2 import SegmentRecord


class Admission:
    """Of one call. Making it claims the camera and the recordings, or refuses them."""

    def __init__(
        self, gate: Gate, camera: str, registered: bool, recordings: Sequence[str] = (), private: bool = False
    ) -> None:
        self._gate, self._camera, self._who = gate, camera, caller.get()
        self._recordings, self._private = set(recordings), private
        self._is_claimed = private or not self._who.is_admin
        self._unnamed = set(recordings) if self._is_claimed else set()
        if private and not recordings:
            self._claim_private_camera(registered)
        elif not (registered and self._is_known_to_push()):
            gate.claims.camera(camera, registered=registered, unlisted=private and not registered)
        for recording in recordings:
            gate.claims.recording(recording, "", private, camera)
        if private and recordings:
            gate.audit("claim", {"camera": camera, "recordings": list(recordings)}, needs_purpose=False)
        with suppress(UnavailableError):
            if not private:
                gate.claims.show(camera, self._known_grant())
            if not (registered or gate.grants.latest.is_down):
                gate.audit("register_camera", {"camera": camera, "private": private}, needs_purpose=False)

    def take(self, segment: SegmentRecord) -> None:
        """A sighting's id comes from its recording, so a sender could otherwise overwrite another's."""
        if not self._is_known_to_push():
            self._gate.claims.camera(self._camera, registered=True)
        if not (self._is_claimed and segment.packets):
            return
        origin = segment.origin
        if not self._recordings:
            origin.recording = digest("pushed", self._camera, origin.recording)
        elif origin.recording not in self._recordings:
            raise InputError("a segment's origin.recording should be one of the header's recordings")
        elif origin.recording in self._unnamed:
            self._unnamed.remove(origin.recording)
            with suppress(UnavailableError):
                self._gate.claims.recording(origin.recording, origin.name[:200], False, self._camera)

    def _is_known_to_push(self) -> bool:
        return self._who.is_admin or self._known_grant().includes(self._who)

    def _known_grant(self) -> Grant:
        return self._gate.grants.latest.known().cameras.get(self._camera, SITE)

    def _claim_private_camera(self, registered: bool) -> None:
        grant = self._known_grant()
        if grant.private and grant.includes(self._who):
            return
        grant = self._gate.claims.camera(self._camera, private=True, registered=registered, only_if_new=True)
        if not grant.private:
            raise InputError(
                f"live video is as private as its camera, and {self._camera!r} is not; pick a new name, "
                "or use `roadmesh grants set --private`"
            )
