"""Finds what happens at one camera's lines and zones."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC
from typing import Any

from pydantic import Field

from roadmesh.config import Config
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import OBJECTS, PASSES, Record
from roadmesh.store import Store
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.watch.alerts.raiser import Raiser
from roadmesh.watch.road import handover
from roadmesh.watch.road.counts import Counts, Sheet, minute_of
from roadmesh.watch.road.layouts import Layouts
from roadmesh.watch.road.lines import Crossing, crossed, crossed_at_last
from roadmesh.watch.road.plan import Plan
from roadmesh.watch.road.reports import Reporter, pass_record
from roadmesh.watch.road.stops import Stay, stopped
from roadmesh.watch.road.traffic import QUARTER_MS, Quarter, Traffic
from roadmesh.watch.road.trails import LOST_MS, Step, Trail, follow, forget
from roadmesh.watch.road.view import View
from roadmesh.watch.road.wrong_way import gone_wrong
from roadmesh.watch.scenes import anonymous, is_seen, record_of

_LONGEST_FRAME_MS = 10_000


class _State(State):
    frame_ms: int | None = None
    """Of the last frame, unless a gap has followed it."""
    watched_ms: int | None = None
    """Of the last frame with a steady view."""
    file: str = ""
    start_ms: int = 0
    position: tuple[float, float] | None = None
    view: View = Field(default_factory=View)
    trails: dict[str, Trail] = {}
    stays: list[Stay] = []
    sheets: list[Sheet] = []
    quarter: Quarter | None = None


class RoadStage(Stage):
    """Alerts and counts are stored before the checkpoint that covers them, and a replay adds nothing."""

    name = "road"
    version = 1
    inputs = (OBJECTS,)
    outputs = (PASSES,)

    def __init__(
        self,
        store: Store,
        config: Config,
        raiser: Raiser,
        camera: str,
        stream: str,
        files: Collection[str] = (),
    ) -> None:
        """`files` are the stream's recordings, if it is not live."""
        self._store, self._raiser = store, raiser
        self._camera, self._stream, self._files = camera, stream, files
        self._same_stay_ms = round(config.watch.same_stay_s * 1000)
        self._counts_only = config.counts_only(camera)
        self._layouts = Layouts(store.shelves)
        self._counts = Counts(store, camera)
        self._traffic = Traffic(store, camera, config.zone or UTC)
        self._state = _State()
        self._has_unsaved = False

    def process(self, moments: Sequence[Moment]) -> Iterable[Record[Any]]:
        return [record for moment in moments for record in self._take(moment)]

    def snapshot(self) -> bytes:
        self._save_counts()
        return self._state.dump()

    def restore(self, snapshot: bytes) -> None:
        self._state = _State.load(snapshot)

    def _take(self, moment: Moment) -> list[Record[Any]]:
        state, record = self._state, record_of(moment)
        if self._counts_only:
            record = anonymous(record)
        alerts = list(self._close_quarter(moment, record))
        steps: list[Step] = []
        crossings: list[Crossing] = []
        if is_seen(moment) and record.info.columns:
            plan = self._layouts.plan(self._camera, record.info.columns, record.info.rows)
            if plan.version:
                self._note_source(record)
            if self._is_watched(record, plan):
                steps = follow(state.trails, record.objects, record.time_ms, plan)
                crossings = [crossing for step in steps for crossing in crossed(step, plan)]
                alerts += self._in_zones(steps, record, plan)
        elif moment.status == pb.FRAME_STATUS_GAP:
            state.frame_ms = None
        crossings += self._of_lost(moment)
        for crossing in crossings:
            self._count(crossing, moment.time_ms)
            line = crossing.line
            is_wanted = line.alert_left_to_right if crossing.rightwards else line.alert_right_to_left
            if is_wanted and crossing.trail.is_vehicle:
                alerts.append(self._reporter(record).crossing(crossing))
        if alerts:
            self._raiser.add_all((alert, ()) for alert in alerts)
        if moment.is_last:
            self._save_counts()
            if state.stays and state.watched_ms is not None:
                handover.leave(self._store, self._camera, state.watched_ms, state.stays)
        return [pass_record(crossing, moment.time_ms) for crossing in crossings]

    def _note_source(self, record: pb.ObjectsRecord) -> None:
        state, origin, at = self._state, record.info.origin, record.info.position
        file = origin.recording if origin.name or origin.recording in self._files else ""
        if file and file != state.file:
            self._counts.drop(file)
        state.file, state.start_ms = file, record.time_ms - origin.offset_ms
        state.position = (at.lat, at.lon) if record.info.HasField("position") else None

    def _is_watched(self, record: pb.ObjectsRecord, plan: Plan) -> bool:
        """It also keeps the clocks, which stand still while nothing can be seen."""
        state, time_ms = self._state, record.time_ms
        if not plan.has_events:
            if state.watched_ms is not None:
                self._state = state.model_copy(update={"trails": {}, "stays": [], "watched_ms": None})
            return False
        elapsed_ms = 0 if state.frame_ms is None else time_ms - state.frame_ms
        elapsed_ms, state.frame_ms = elapsed_ms if elapsed_ms <= _LONGEST_FRAME_MS else 0, time_ms
        if not state.view.is_steady(record.info, elapsed_ms):
            state.trails.clear()
            return False
        if state.watched_ms is None and plan.no_stopping:
            state.stays = handover.take(self._store, self._camera, time_ms, self._same_stay_ms)
        elif state.watched_ms is not None and (gap_ms := time_ms - state.watched_ms - elapsed_ms):
            for stay in state.stays:
                stay.skip(gap_ms)
        state.watched_ms = time_ms
        if plan.alert_unusual_traffic:
            state.quarter = state.quarter or Quarter(time_ms - time_ms % QUARTER_MS)
            state.quarter.watched_ms += elapsed_ms
        return True

    def _in_zones(self, steps: Sequence[Step], record: pb.ObjectsRecord, plan: Plan) -> Iterator[Alert]:
        state, reporter = self._state, self._reporter(record)
        for step in steps:
            yield from (reporter.wrong_way(zone, step.trail) for zone in gone_wrong(step, plan))
        if plan.no_stopping or state.stays:
            trails = [step.trail for step in steps]
            yield from map(
                reporter.stop, stopped(state.stays, trails, record.time_ms, plan, self._same_stay_ms)
            )
        if plan.alert_unusual_traffic and state.quarter:
            state.quarter.vehicles += sum(step.set_off and step.trail.is_vehicle for step in steps)

    def _of_lost(self, moment: Moment) -> Iterator[Crossing]:
        state = self._state
        for trail in state.trails.values():
            if (
                trail.straddles
                and state.view.size
                and (moment.is_last or moment.time_ms - trail.seen_ms >= LOST_MS)
            ):
                yield from crossed_at_last(trail, self._layouts.plan(self._camera, *state.view.size))
        forget(state.trails, moment.time_ms)

    def _close_quarter(self, moment: Moment, record: pb.ObjectsRecord) -> Iterator[Alert]:
        quarter = self._state.quarter
        if quarter and (moment.is_last or moment.time_ms >= quarter.from_ms + QUARTER_MS):
            self._traffic.put(quarter, self._stream)
            self._state.quarter = None
            if level := self._traffic.episode_at(quarter.from_ms):
                yield self._reporter(record).traffic(quarter.from_ms, level)

    def _count(self, crossing: Crossing, time_ms: int) -> None:
        state = self._state
        place = minute_of(crossing.time_ms), minute_of(time_ms), state.file
        sheet = next((s for s in state.sheets if (s.minute_ms, s.settled_minute_ms, s.file) == place), None)
        if sheet is None:
            sheet = Sheet(
                minute_ms=place[0], settled_minute_ms=place[1], file=state.file, start_ms=state.start_ms
            )
            state.sheets.append(sheet)
        sheet.add(crossing.line.name, crossing.trail.label, crossing.rightwards, crossing.time_ms)
        self._has_unsaved = True

    def _save_counts(self) -> None:
        if self._has_unsaved:
            sheets = self._state.sheets
            self._counts.put(sheets, self._stream)
            sheets[:] = [sheet for sheet in sheets if sheet.settled_minute_ms == sheets[-1].settled_minute_ms]
            self._has_unsaved = False

    def _reporter(self, record: pb.ObjectsRecord) -> Reporter:
        return Reporter(self._camera, self._state.file, self._state.position, record)
