"""PrivacyService. The table of roles has already kept all but admins from holds and plates."""

from collections.abc import Iterator
from dataclasses import replace

from grpc import ServicerContext

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.grants import check_not_live
from roadmesh.config import Config
from roadmesh.domain.area import WORLD
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.geo import check_position
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.times import now_ms
from roadmesh.privacy import amending, rights
from roadmesh.privacy.archive import zipped
from roadmesh.privacy.finding import key_of, matching
from roadmesh.privacy.holds import Holds, checked_name
from roadmesh.privacy.retention import clear_barred
from roadmesh.rpc.messages import from_area, from_period, pages, to_period
from roadmesh.store import Store, coverage
from roadmesh.store.amendments import Amendment
from roadmesh.store.rules import Rules
from roadmesh.store.search import Search
from roadmesh.v1 import privacy_pb2 as pb
from roadmesh.v1.privacy_pb2_grpc import PrivacyServiceServicer
from roadmesh.video import upkeep
from roadmesh.video.vault import Vault

_MAX_SHIFT_YEARS = 200
_MAX_SOURCE_CHARS = 256
_Recording = pb.ListRecordingsResponse.Recording


class PrivacyService(PrivacyServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
        self._gate = Gate(store, config)
        self._holds = Holds(store)

    def ListRecordings(
        self, request: pb.ListRecordingsRequest, context: ServicerContext
    ) -> Iterator[pb.ListRecordingsResponse]:
        allowed = self._gate.narrow(Search())
        for page in pages(self._recordings(allowed)):
            yield pb.ListRecordingsResponse(recordings=page)

    def Amend(self, request: pb.AmendRequest, context: ServicerContext) -> pb.AmendResponse:
        asked = _amendment(request)
        self._gate.check_manages(asked.camera, asked.recording)
        self._check_sees_all(asked)
        if asked.recording and not request.restore:
            check_not_live(self._store, asked.recording, "amend a period of the camera instead")
        self._audit("amend", request)
        if request.restore:
            amending.restore(self._store, self._config, asked, request.dry_run)
            return pb.AmendResponse()
        for known in self._recordings(Search()) if asked.recording else ():
            if known.id == asked.recording:
                asked = replace(asked, name=known.name, filmed_by=known.camera)
        outcome = amending.amend(self._store, self._config, asked, request.dry_run)
        if not request.dry_run:
            clear_barred(self._store, self._config)
        return pb.AmendResponse(sightings=outcome.sightings, repeated=outcome.repeated)

    def CreateHold(self, request: pb.CreateHoldRequest, context: ServicerContext) -> pb.CreateHoldResponse:
        who, key = caller.get(), key_of(request.plate) if request.plate else ""
        hold = pb.Hold(
            name=checked_name(request.name), user=who.name, purpose=who.purpose, created_ms=now_ms()
        )
        if not (key or request.recording or request.camera or request.HasField("area")):
            raise InputError("a hold needs a plate, a recording, a camera or an area")
        _check_lengths(request.recording, request.camera)
        area = from_area(request.area) if request.HasField("area") else WORLD
        search = self._gate.narrow(Search(area, from_period(request.period), request.camera or None))
        self._gate.audit("hold", request, [request.plate] if key else [])
        found = matching(self._store, search, key, request.recording or None)
        hold = self._holds.add(hold, found)
        upkeep.hold(self._store, self._config, hold.name, self._holds.sightings(hold.name))
        return pb.CreateHoldResponse(hold=hold)

    def ListHolds(self, request: pb.ListHoldsRequest, context: ServicerContext) -> pb.ListHoldsResponse:
        return pb.ListHoldsResponse(holds=self._holds.all())

    def ExportHold(
        self, request: pb.ExportHoldRequest, context: ServicerContext
    ) -> Iterator[pb.ExportHoldResponse]:
        hold = self._holds.get(request.name)
        self._gate.audit("export hold", request)
        for part in zipped(self._holds.files(hold, self._holds.sightings(hold.name))):
            yield pb.ExportHoldResponse(data=part)

    def ReleaseHold(self, request: pb.ReleaseHoldRequest, context: ServicerContext) -> pb.ReleaseHoldResponse:
        self._holds.get(request.name)
        self._gate.audit("release hold", request)
        upkeep.release(self._store, self._config, request.name)
        return pb.ReleaseHoldResponse(hold=self._holds.release(request.name))

    def ExportPlate(
        self, request: pb.ExportPlateRequest, context: ServicerContext
    ) -> Iterator[pb.ExportPlateResponse]:
        key = key_of(request.plate)
        self._audit("disclose", request, request.plate)
        for part in zipped(rights.disclosure(self._store, self._config, key)):
            yield pb.ExportPlateResponse(data=part)

    def ErasePlate(self, request: pb.ErasePlateRequest, context: ServicerContext) -> pb.ErasePlateResponse:
        key = key_of(request.plate)
        self._audit("erase", request, request.plate)  # First, so that this entry loses the plate too.
        return rights.erase(self._store, self._config, key, request.dry_run)

    def _audit(
        self,
        action: str,
        request: pb.AmendRequest | pb.ExportPlateRequest | pb.ErasePlateRequest,
        *plates: str,
    ) -> None:
        if not self._store.exists:  # A mistyped --data must not pass for a plate that was never seen.
            raise NotFoundError(f"there is no store in {self._store.name}")
        # The action outlasts the terms, and must not say that more was done than was.
        self._gate.audit(
            f"{action} (dry run)" if getattr(request, "dry_run", False) else action, request, plates
        )

    def _check_sees_all(self, asked: Amendment) -> None:
        hidden = self._gate.hidden().recordings
        if not (hidden and asked.camera):
            return
        analysed = (one for one in coverage.recordings(self._store) if asked.camera in one.cameras)
        kept = Vault(self._store.shelves, self._config).tapes(asked.camera)
        for id, from_ms, to_ms in (
            *((one.id, one.from_ms, one.to_ms) for one in analysed),
            *((one.recording, one.from_ms, one.to_ms) for one in kept),
        ):
            if id in hidden and from_ms < asked.to_ms and asked.from_ms < to_ms:
                raise DeniedError("another user has a private recording in that period; ask an admin")

    def _recordings(self, allowed: Search) -> Iterator[_Recording]:
        hidden, rules = allowed.hidden, Rules(self._store.shelves).refresh()
        for one in coverage.recordings(self._store):
            is_hidden = one.id in hidden.recordings or hidden.cameras.issuperset(one.cameras)
            if not (is_hidden or rules.is_removed(one.id) or one.to_ms <= allowed.period.from_ms):
                camera = one.cameras[0] if len(one.cameras) == 1 else None
                period = to_period(Period(one.from_ms, one.to_ms))
                yield _Recording(id=one.id, name=one.name, camera=camera, period=period)
        for gone in rules.all_amendments():
            is_hidden = gone.recording in hidden.recordings or gone.filmed_by in hidden.cameras
            if gone.remove and gone.recording and not is_hidden:
                yield _Recording(id=gone.recording, name=gone.name, camera=gone.filmed_by, removed=True)


def _amendment(request: pb.AmendRequest) -> Amendment:
    period, position = from_period(request.period), request.position
    if not (request.recording or request.camera):
        raise InputError("name a recording or a camera")
    _check_lengths(request.recording, request.camera)
    if request.recording and period != ALWAYS:
        raise InputError("a recording is amended whole; for a part of it, name its camera and a period")
    if period.present or period.from_ms == period.to_ms:
        raise InputError("the period must not be empty, and it tests when a vehicle was first seen")
    if not (request.remove or request.restore or request.shift_ms or request.HasField("position")):
        raise InputError("say what to do: remove, restore, a shift that is not 0, or a position")
    if abs(request.shift_ms) > _MAX_SHIFT_YEARS * 366 * 86_400_000:
        raise InputError(f"a shift may be at most {_MAX_SHIFT_YEARS} years")
    return Amendment(
        recording=request.recording or None,
        camera=request.camera or None,
        from_ms=period.from_ms,
        to_ms=period.to_ms,
        asked_ms=(period.from_ms, period.to_ms),
        remove=request.remove,
        shift_ms=request.shift_ms,
        position=check_position(position.lat, position.lon) if request.HasField("position") else None,
    )


def _check_lengths(*sources: str) -> None:
    if max(map(len, sources)) > _MAX_SOURCE_CHARS:
        raise InputError(f"a camera or a recording has at most {_MAX_SOURCE_CHARS} characters")
