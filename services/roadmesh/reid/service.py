"""ReidService: every search is checked, audited and narrowed here before anything is read."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from grpc import ServicerContext

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.area import WORLD
from roadmesh.domain.boxes import Image
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.geo import check_position
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.plurals import counted
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.travel import CLOCK_SLACK_S, POSITION_SLACK_M, highest_speed_kmh
from roadmesh.reid.features import decode_crop
from roadmesh.reid.heads import Vectors
from roadmesh.reid.ranking import MOST_READ, Ranking, Rules, Stay, Subject, rank
from roadmesh.reid.upkeep import Continuous, OnDemand
from roadmesh.rpc.messages import from_area, from_period, to_sighting
from roadmesh.rpc.turns import Turns
from roadmesh.store import Store, feedback
from roadmesh.store.coverage import coverage
from roadmesh.store.search import Search
from roadmesh.v1 import reid_pb2 as pb
from roadmesh.v1.reid_pb2_grpc import ReidServiceServicer

DEFAULT_LIMIT, MAX_LIMIT = 20, 200
MAX_FILE_BYTES, MAX_CROP_BYTES = 64 * 2**20, 1_000_000
_MAX_TEXT_CHARS = 1000
_SEARCHES_AT_ONCE = 4


class ReidService(ReidServiceServicer):
    def __init__(
        self,
        store: Store,
        config: Config,
        upkeep: OnDemand | Continuous,
        vehicles_in: Callable[[bytes], list[pb.PicturedVehicle]],
    ) -> None:
        self._store, self._config, self._upkeep, self._vehicles_in = store, config, upkeep, vehicles_in
        self._gate = Gate(store, config)
        self._files, self._searches = Turns(), Turns(_SEARCHES_AT_ONCE)

    def FindVehicles(
        self, request: pb.FindVehiclesRequest, context: ServicerContext
    ) -> pb.FindVehiclesResponse:
        self._check_allowed()
        if len(file := request.file) > MAX_FILE_BYTES:
            raise InputError(f"a photo or a clip may have {MAX_FILE_BYTES >> 20} MiB")
        with self._files.take(context):
            return pb.FindVehiclesResponse(vehicles=self._vehicles_in(file))

    def Similar(self, request: pb.SimilarRequest, context: ServicerContext) -> pb.SimilarResponse:
        self._check_allowed()
        _check(request)
        area = from_area(request.area) if request.HasField("area") else WORLD
        asked = Search(
            area, from_period(request.period), request.camera if request.HasField("camera") else None
        )
        speed_kmh = highest_speed_kmh(request.max_speed_kmh)
        self._audit(request)
        sighting, image = (
            self._sighting(request.sighting_id) if request.sighting_id else (None, _image(request))
        )
        allowed = self._gate.narrow(asked)
        search = allowed
        if sighting and sighting.camera and not request.same_camera and asked.camera is None:
            search = replace(
                allowed, hidden=replace(allowed.hidden, cameras=allowed.hidden.cameras | {sighting.camera})
            )
        rules = Rules(search, speed_kmh, request.limit or DEFAULT_LIMIT, request.ignore_plates)
        with self._searches.take(context):
            features = self._features(image)
            gallery, catching_up = self._upkeep.ready()
            plated = sighting or request.vehicle
            stay = _stay(sighting, request)
            subject = Subject(
                gallery.head.vectors(features)[0], plated.plate, plated.confidence, stay, sighting
            )
            ranking = rank(self._store, gallery, subject, rules)
        return pb.SimilarResponse(
            candidates=ranking.candidates,
            subject=to_sighting(sighting) if sighting else None,
            dropped_too_far=ranking.too_far,
            dropped_other_plate=ranking.other_plate,
            catching_up=catching_up,
            model=gallery.version,
            coverage=coverage(self._store, asked, allowed, self._config.counts_only).message,
            summary=" ".join(_summary(ranking, subject, rules, catching_up)),
        )

    def _check_allowed(self) -> None:
        if self._config.count_only:
            raise InputError("this site only counts vehicles (count_only), so it does not re-identify them")
        if self._config.reid.enabled is False:
            raise InputError("re-identification is switched off at this site (reid.enabled)")

    def _features(self, image: Image) -> Vectors:
        try:
            return self._upkeep.features.of_images([image])
        except InputError as error:
            if self._config.triton and not self._config.reid.enabled:
                raise InputError(f"with Triton, first set `reid.enabled: true`. {error}") from None
            raise

    def _audit(self, request: pb.SimilarRequest) -> None:
        """Without the picture, which no erasure could find."""
        terms = pb.SimilarRequest()
        terms.CopyFrom(request)
        if terms.HasField("vehicle"):
            terms.vehicle.ClearField("crop")
        self._gate.audit("similar", terms, [request.vehicle.plate] if request.vehicle.plate else [])

    def _sighting(self, sighting_id: str) -> tuple[Sighting, Image]:
        sighting = self._store.get(sighting_id)
        if not (sighting and self._gate.may_see(sighting)):
            raise NotFoundError("there is no such sighting")
        if not is_vehicle(sighting.label):
            raise InputError("only vehicles are re-identified")
        if self._config.counts_only(sighting.camera) or not (jpeg := feedback.view(self._store, sighting_id)):
            raise NotFoundError("that sighting has no crop: it was imported, or its camera only counts")
        return sighting, decode_crop(jpeg)


def _check(request: pb.SimilarRequest) -> None:
    vehicle = request.vehicle
    if not (request.sighting_id or request.HasField("vehicle")):
        raise InputError("give a sighting, or a vehicle from a photo or a clip")
    if (
        max(map(len, (request.sighting_id, request.camera, vehicle.plate, vehicle.label, vehicle.color)))
        > _MAX_TEXT_CHARS
    ):
        raise InputError(f"an id, a camera, a plate or a type may have {_MAX_TEXT_CHARS:,} characters")
    if request.limit > MAX_LIMIT:
        raise InputError(f"the limit may be at most {MAX_LIMIT}")
    if len(vehicle.crop) > MAX_CROP_BYTES:
        raise InputError(f"a vehicle's crop may have {MAX_CROP_BYTES:,} bytes")
    if not is_vehicle(vehicle.label):
        raise InputError("only vehicles are re-identified")
    if not 0 <= vehicle.confidence <= 1:
        raise InputError("a plate's confidence is from 0 to 1")
    if request.HasField("seen"):
        if request.sighting_id:
            raise InputError("a sighting has its own time and position")
        if not request.seen.HasField("position"):
            raise InputError("the time at which the vehicle was seen needs a position too")
        check_position(request.seen.position.lat, request.seen.position.lon)


def _image(request: pb.SimilarRequest) -> Image:
    try:
        return decode_crop(request.vehicle.crop)
    except InputError as error:
        raise InputError(f"the vehicle's crop: {error}") from None


def _stay(sighting: Sighting | None, request: pb.SimilarRequest) -> Stay | None:
    if sighting:
        return Stay(sighting.time_ms, sighting.last_seen_ms, sighting.lat, sighting.lon)
    seen = request.seen
    return (
        Stay(seen.time_ms, seen.time_ms, seen.position.lat, seen.position.lon)
        if request.HasField("seen")
        else None
    )


def _summary(ranking: Ranking, subject: Subject, rules: Rules, catching_up: bool) -> Iterator[str]:
    if found := len(ranking.candidates):
        yield f"{counted(found, 'candidate')}. A likeness does not prove that it is the same vehicle."
    else:
        yield "No candidates."
    if subject.stay:
        yield (
            f"Dropped {ranking.too_far:,} that could not have travelled there in time at "
            f"{rules.speed_kmh:,g} km/h, allowing {CLOCK_SLACK_S} s for clocks and {POSITION_SLACK_M} m for "
            "positions."
        )
    else:
        yield "Travel was not checked, since the vehicle's time and position were not given."
    if ranking.other_plate:
        yield f"Dropped {ranking.other_plate:,} whose plate was clearly read as another."
    if ranking.gave_up:
        yield f"Only the {MOST_READ:,} most alike were examined; narrow the period or the area."
    if catching_up:
        yield "Some sightings have no vector yet, so candidates may be missing; ask again later."
