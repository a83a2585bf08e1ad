"""Frames and tracks in, sightings and described objects out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, filterfalse
from typing import Any

from rapidfuzz.distance import Levenshtein

from roadmesh.config.masks import Masks
from roadmesh.domain.boxes import Box, Detection, Image, as_boxes, from_rect, intersections, iou
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.domain.plates import plate_key
from roadmesh.recognize import meters, objects, publish
from roadmesh.recognize.checkup import Checkups
from roadmesh.recognize.glance import Glances
from roadmesh.recognize.overlay import Imprint
from roadmesh.recognize.owner import owns
from roadmesh.recognize.progress import Account
from roadmesh.recognize.reader import VEHICLE_SIDES_PX, PlateReader, can_show_plate
from roadmesh.recognize.trace import Trace
from roadmesh.recognize.visit import View, Visit
from roadmesh.recognize.vote import same_plate
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, FRAMES, OBJECTS, SIGHTINGS, TRACKS, Record
from roadmesh.v1 import records_pb2 as pb

SAME_VISIT_MS = 8000
# A visit with a plate stays open for the track that continues it to begin, and then to be read.
_HELD_MS = SAME_VISIT_MS + 12_000
_LOOKS_PER_FRAME = 8
_MAX_OVERLAYS = 16
_MOVED_ON_IOU = 0.85


class _Scene(State):
    visits: list[Visit] = []
    """In the order they began."""
    people: dict[str, Visit] = {}
    """By the keys of their tracks."""
    overlays: list[Imprint] = []
    account: Account = Account()
    glances: Glances = Glances()
    checkups: Checkups = Checkups()


class RecognizeStage(Stage):
    name = "recognize"
    version = 8
    inputs = (FRAMES, FRAME_INFO, DETECTIONS, TRACKS)
    outputs = (SIGHTINGS, OBJECTS)

    def __init__(
        self, reader: PlateReader | None, models: str, clear_confidence: float, masks: Masks = ()
    ) -> None:
        """`models` names the text models, for the lineage. `clear_confidence` is the detector's.

        With no reader it only counts: it reads no plate, and takes no crop or picture.
        """
        self._reader = reader
        self._models = models
        self._clear_confidence = clear_confidence
        self._masks = masks
        self._scene = _Scene()

    def parameters(self) -> Mapping[str, object]:
        reading = {"models": self._models} if self._reader else {"count_only": True}
        return {**reading, "clear_confidence": self._clear_confidence}

    def process(self, moments: Sequence[Moment]) -> Iterator[Record[Any]]:
        for moment in moments:
            self._scene.account.begin(moment)
            is_seen = moment.is_frame and moment.status != pb.FRAME_STATUS_GAP
            views = list(_views(moment)) if is_seen else []
            jpeg = self._frame(moment, views) if is_seen else b""
            ended = {record.key for record in moment.data(TRACKS) if record.value.end_of_track}
            for visit in self._scene.visits:
                visit.live_keys = [key for key in visit.live_keys if key not in ended]
            yield from (revisions := [*self._join_visits(moment.time_ms), *self._publish(moment)])
            meters.note_revisions(revisions, reads_plates=self._reader is not None)
            people = self._follow_people(views, ended)
            visits = [*self._scene.visits, *people]
            yield from objects.described(moment, views, visits, revisions, self._clear_confidence)
            unpublished = (
                leg.first_ms for visit in self._scene.visits for leg in visit.legs if not leg.revision
            )
            checkup = self._scene.checkups.take(moment, views, self._masks, count_only=self._reader is None)
            oldest_ms = min(unpublished, default=moment.time_ms)
            yield from self._scene.account.report(moment, oldest_ms, jpeg, checkup)

    def snapshot(self) -> bytes:
        return self._scene.dump()

    def snapshot_format(self) -> str:
        """Vehicles in view outlast a change of models, but their plates not a change to counting only."""
        return str(self.version) if self._reader else f"{self.version}, count only"

    def restore(self, snapshot: bytes) -> None:
        self._scene = _Scene.load(snapshot)

    def _follow_people(self, views: Sequence[View], ended: set[str]) -> list[Visit]:
        people = {key: visit for key, visit in self._scene.people.items() if key not in ended}
        for view in filter(_is_person, views):
            if view.track_key not in people:
                people[view.track_key] = Visit.starting(view)
            people[view.track_key].see(view, None)
        self._scene.people = people
        return list(people.values())

    def _frame(self, moment: Moment, views: Sequence[View]) -> bytes:
        """Returns the camera's latest picture, if one is due."""
        pixels = moment.end_of_frame(FRAMES).pixels
        by_key = {key: visit for visit in self._scene.visits for key in visit.live_keys}
        seen: dict[str, tuple[Visit, View]] = {}
        # Bicycles have visits too, since a motorcycle is often taken for one.
        for view in filterfalse(_is_person, views):
            visit = by_key.get(view.track_key)
            if visit is None:
                self._scene.visits.append(visit := Visit.starting(view))
            if visit.track not in seen:
                seen[visit.track] = visit, view
                visit.see(view, pixels)
        if pixels is None or self._reader is None:
            return b""
        self._drop_overlays(pixels, moment.time_ms)
        due = [(visit, view) for visit, view in seen.values() if _is_due(visit, view)]
        # Those that have waited longest go first, so that a full car park is read in turn.
        due.sort(key=lambda pair: pair[0].schedule.looked_ms)
        boxes = [view.detection.box for _, view in seen.values() if view.confirmed]
        shown = {
            visit.track for visit, view in due[:_LOOKS_PER_FRAME] if self._look(visit, view, pixels, boxes)
        }
        for visit, view in seen.values():
            visit.offer_crop(view, pixels, visit.track in shown)
            self._split(visit, view, pixels)
        return self._scene.glances.take(moment.time_ms, pixels, [view for _, view in seen.values()])

    def _look(self, visit: Visit, view: View, pixels: Image, vehicles: Sequence[Box]) -> bool:
        assert self._reader
        box, time_ms = view.detection.box, view.info.time_ms
        overlays = as_boxes([o.box for o in self._scene.overlays if o.text_remains(pixels)])

        def wanted(text: Box) -> bool:
            burnt_in = (
                intersections(as_boxes(text), overlays) > 0.4 * (text[2] - text[0]) * (text[3] - text[1])
            ).any()
            # A plate at the side of the picture may have lost characters.
            return not burnt_in and not view.is_cut(text)[0] and owns(box, vehicles, text)

        side_px = VEHICLE_SIDES_PX[visit.schedule.misses % 3 == 1]
        hint = visit.trace.find(pixels, box) if visit.trace else None
        reads = self._reader.on_vehicle(pixels, box, side_px, wanted, hint)
        if reads:
            visit.trace = Trace.of(pixels, reads[0].line)
        for read in reads:
            visit.evidence.add(read, time_ms, box, Imprint.of(pixels, read.box))
        plate = visit.evidence.plate
        agrees = plate is not None and any(same_plate(read.text, plate.text) for read in reads)
        if agrees:
            visit.read_px = max(visit.read_px, reads[0].line.width)
        visit.schedule.note(time_ms, box, reads[0].line.width if reads else 0, agrees)
        return bool(reads)

    def _drop_overlays(self, pixels: Image, time_ms: int) -> None:
        for visit in self._scene.visits:
            for candidate in list(visit.evidence.candidates):
                if (imprint := candidate.imprint) is None:
                    continue
                moved_on = iou(as_boxes(visit.box), as_boxes(candidate.vehicle))[0, 0] < _MOVED_ON_IOU
                if not imprint.text_remains(pixels):
                    candidate.imprint = None
                elif (moved_on or visit.last_ms < time_ms) and imprint.surroundings_changed(pixels):
                    visit.evidence.candidates.remove(candidate)
                    self._scene.overlays = [*self._scene.overlays, imprint][-_MAX_OVERLAYS:]

    def _split(self, visit: Visit, view: View, pixels: Image) -> None:
        if successor := visit.evidence.take_successor():
            visit.live_keys.remove(view.track_key)
            visit.legs[-1].last_ms = max(visit.legs[-1].first_ms, successor.first_ms - 1)
            following = Visit.starting(view)
            following.see(view, pixels)
            following.offer_crop(view, pixels, shows_plate=True)
            following.evidence.absorb(successor)
            if following.legs[0].id == visit.legs[-1].id:  # A leg that began in this very frame.
                visit.legs.pop()
            self._scene.visits.append(following)

    def _join_visits(self, time_ms: int) -> publish.Revisions:
        while True:
            keys = [
                (plate_key(plate.text), visit)
                for visit in self._scene.visits
                if (plate := visit.evidence.plate)
            ]
            alike = (
                (one, other)
                for (a, one), (b, other) in combinations(keys, 2)
                if Levenshtein.distance(a, b) <= 1
            )
            pair = next((pair for pair in alike if _is_one_visit(*pair)), None)
            if pair is None:
                return
            earlier, later = pair
            self._scene.visits = [visit for visit in self._scene.visits if visit is not later]
            yield from publish.retract(later, earlier.absorb(later), time_ms)

    def _publish(self, moment: Moment) -> publish.Revisions:
        remaining = []
        for visit in self._scene.visits:
            held = visit.evidence.plate is not None and moment.time_ms - visit.last_ms < _HELD_MS
            if moment.is_last or not (visit.live_keys or held):
                yield from publish.conclude(visit, moment.time_ms, self._clear_confidence)
                if self._reader and publish.counts(visit, visit.evidence.plate, self._clear_confidence):
                    self._scene.checkups.count(visit)
            else:
                yield from publish.progress(visit, moment.time_ms, self._clear_confidence)
                remaining.append(visit)
        self._scene.visits = remaining


def _views(moment: Moment) -> Iterator[View]:
    info = moment.end_of_frame(FRAME_INFO).value
    detections = {record.key: record.value for record in moment.data(DETECTIONS)}
    for record in moment.data(TRACKS):
        if found := detections.get(record.value.detection_key):
            detection = Detection(
                LABEL_OF_TYPE[found.type], found.detection_confidence, from_rect(found.bounding_box)
            )
            yield View(record.key, record.value.detection_key, detection, record.value.confirmed, info)


def _is_person(view: View) -> bool:
    return view.detection.label == "person"


def _is_due(visit: Visit, view: View) -> bool:
    plate = visit.evidence.plate
    sure = plate is not None and plate.sure
    return can_show_plate(view.detection) and visit.schedule.is_due(
        view.info.time_ms, view.detection.box, sure
    )


def _is_one_visit(earlier: Visit, later: Visit) -> bool:
    first, second = earlier.evidence.plate, later.evidence.plate
    if not first or not second or later.first_ms - earlier.last_ms > SAME_VISIT_MS:
        return False
    # A box can hold the plate of the vehicle behind, until its own comes into view.
    if earlier.live_keys and later.live_keys and not (first.sure and second.sure):
        return False
    a, b = plate_key(first.text), plate_key(second.text)
    # Fleets have consecutive plates, so a near miss counts only for a weak read of a track that is over.
    weak = not (first.sure or earlier.live_keys) or not (second.sure or later.live_keys)
    may_differ = weak and earlier.last_ms < later.first_ms and min(len(a), len(b)) >= 5
    return a == b or (may_differ and Levenshtein.distance(a, b) == 1)
