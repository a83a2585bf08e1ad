"""Objects and sightings in, alerts out."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from roadmesh.domain.digest import digest
from roadmesh.domain.revisions import sighting_of
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import OBJECTS, Record
from roadmesh.v1 import records_pb2 as pb
from roadmesh.watch import scenes
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.language.tree import Form
from roadmesh.watch.observation import Match, Observation
from roadmesh.watch.sightings.seen import observed
from roadmesh.watch.standing import flood
from roadmesh.watch.standing.roster import Roster
from roadmesh.watch.standing.saved import Saved, packed, unpacked
from roadmesh.watch.standing.watcher import Due, Watcher
from roadmesh.watch.standing.wording import fault_alert, hit_alert, match_alert

_HAND_OVER_EVERY_MS = 10_000
_HOUR_MS = 3_600_000


class WatchStage(Stage):
    """An alert's id depends only on its query or list and on what was seen, so a replay adds none."""

    name = "watch"
    version = 1
    inputs = (OBJECTS,)
    outputs = ()

    def __init__(self, watcher: Watcher, camera: str, stream: str, files: Collection[str] = ()) -> None:
        """`files` are the stream's recordings, if it is not live."""
        self._watcher, self._camera, self._stream, self._files = watcher, camera, stream, set(files)
        self._same_ms = round(watcher.config.watch.same_stay_s * 1000)
        self._counts_only = watcher.config.counts_only(camera)
        self._saved = Saved()
        self._roster: Roster | None = None
        self._engine: Engine | None = None
        self._engine_state = b""
        """Restored, and kept until the first record says which queries may see the stream."""
        self._lists_version = -1
        self._checked: set[tuple[str, str, bool]] = set()
        """The tracks and plates in view that the watchlists have been asked about."""

    def process(self, moments: Sequence[Moment]) -> Iterable[Record[Any]]:
        for moment in moments:
            record = scenes.record_of(moment)
            roster = self._follow(record)
            # Until there is a query or a list, not even the objects are read.
            if roster.running or roster.lists.version:
                self._watch(moment, scenes.anonymous(record) if self._counts_only else record, roster)
        return ()

    def snapshot(self) -> bytes:
        self._saved.flood.forget_until(self._saved.time_ms)
        return packed(self._saved, self._engine.snapshot() if self._engine else self._engine_state)

    def restore(self, snapshot: bytes) -> None:
        self._saved, self._engine_state = unpacked(snapshot)

    def _follow(self, record: pb.ObjectsRecord) -> Roster:
        """Brings the engine up to date with the queries, the lists and the source."""
        saved, rosters, info = self._saved, self._watcher.rosters, record.info
        is_new_source = bool(info.columns) and info.origin.recording != saved.recording
        # A file is made private just before it is sent.
        roster = rosters.fresh() if self._roster is None or is_new_source else rosters.recent()
        if is_new_source and saved.recording is None:
            shelves = self._watcher.store.shelves
            saved.stays.take_over(shelves, self._camera, self._stream, record.time_ms, self._same_ms)
        saved.time_ms = record.time_ms
        if info.columns:
            saved.recording, saved.position = info.origin.recording, (info.position.lat, info.position.lon)
            saved.is_file = bool(info.origin.name) or saved.recording in self._files
        if roster is not self._roster or is_new_source or roster.lists.version != self._lists_version:
            self._roster, self._lists_version, self._checked = roster, roster.lists.version, set()
            network = roster.network(self._camera, saved.recording or "")
            if not network.in_frames:
                self._engine = None
            elif self._engine:
                self._engine.use(network)
            else:
                self._engine = Engine(network)
                if self._engine_state:
                    self._engine.restore(self._engine_state)
            self._engine_state = b""
        return roster

    def _watch(self, moment: Moment, record: pb.ObjectsRecord, roster: Roster) -> None:
        watcher, saved, engine = self._watcher, self._saved, self._engine
        frame = scenes.observations(record, self._camera, watcher.layouts)
        if scenes.is_seen(moment):
            saved.stays.see(record.time_ms, frame, record.info.view_moving, self._same_ms)
        due, faults = list(self._hits(frame, record, roster)), {}
        if engine:
            matches = scenes.matches_at(engine, moment, record, frame)
            due += self._admitted(self._named(matches, roster), roster)
            faults, engine.faults = engine.faults, {}
        if record.sightings and roster.running:
            outcome = watcher.sightings.matches(
                roster.network(), self._camera, record.sightings, roster.may_see
            )
            due += self._admitted((self._of_sightings(*one, record, roster) for one in outcome.found), roster)
            faults |= outcome.faults
        watcher.raise_all([self._completed(one, record) for one in due])
        watcher.suspend(roster, faults)
        if saved.stays.stays and (moment.is_last or record.time_ms - saved.handed_ms >= _HAND_OVER_EVERY_MS):
            saved.stays.hand_over(watcher.store.shelves, self._camera, self._stream)
            saved.handed_ms = record.time_ms

    def _hits(self, frame: Sequence[Observation], record: pb.ObjectsRecord, roster: Roster) -> Iterator[Due]:
        """A read that may yet change must be listed exactly. Near hits wait for the outcome."""
        in_view = {
            (seen.id, seen.plate, is_settled): (seen, seen.tick)
            for is_settled, objects in ((True, frame), (False, scenes.with_likely_plates(record, frame)))
            for seen in objects
            if seen.plate
        }
        plates = {key: value for key, value in in_view.items() if key not in self._checked}
        self._checked = set(in_view)
        for revision in record.sightings:
            if revision.plate and revision.state != revision.STATE_RETRACTED:
                seen = observed(sighting_of(revision, self._camera))
                if seen.plate and (seen.id, seen.plate, True) not in in_view:
                    plates[seen.id, seen.plate, True] = seen, revision.last_seen_ms
        for (_, key, is_settled), (seen, last_ms) in plates.items():
            for watchlist, found in roster.lists.hits(key):
                if hits := [hit for hit in found if is_settled or not hit.near]:
                    stay = self._saved.stays.of(seen, last_ms, self._same_ms)
                    id = digest("watchlist", watchlist.name, stay, hits[0].plate)
                    yield Due(hit_alert(id, watchlist, hits, seen))

    def _named(self, matches: Iterable[Match], roster: Roster) -> Iterator[tuple[str, Match]]:
        rows = Counter[tuple[str, int]]()
        for match in matches:
            if roster.running[match.query].query.form in (Form.RUN, Form.SUMMARY):
                rows[match.query, match.tick] += 1
                # By the recording, since two files may each hold a part of one window.
                place = self._camera, self._saved.recording, match.tick
                yield digest(match.query, *place, rows[match.query, match.tick]), match
            else:
                stays = [self._saved.stays.of(seen, seen.tick, self._same_ms) for seen in match.objects]
                if len(set(stays)) == len(stays):  # A parked car is no pair with its own earlier track.
                    yield digest(match.query, *stays), match

    def _of_sightings(
        self, id: str, match: Match, record: pb.ObjectsRecord, roster: Roster
    ) -> tuple[str, Match]:
        if roster.running[match.query].query.form is not Form.OBJECT:
            return id, match
        (seen,) = match.objects
        last_ms = max(
            (one.last_seen_ms for one in record.sightings if one.id == seen.sighting), default=seen.tick
        )
        return digest(match.query, self._saved.stays.of(seen, last_ms, self._same_ms)), match

    def _admitted(self, found: Iterable[tuple[str, Match]], roster: Roster) -> Iterator[Due]:
        time_ms, flooding = self._saved.time_ms, set[str]()
        for id, match in found:
            running = roster.running[match.query]
            if self._saved.flood.admits(match.query, time_ms):
                latest = max(match.objects, key=lambda seen: seen.tick, default=None)
                camera = latest.camera or "" if latest else self._camera
                yield Due(match_alert(id, running, match, camera, roster.lists), (), running)
            elif match.query not in flooding:
                flooding.add(match.query)
                what = f"matches over {flood.PER_S} times a second here, so some raise no alert"
                alert = fault_alert(running.stored, time_ms, what, self._camera, time_ms // _HOUR_MS)
                alert.camera = self._camera
                yield Due(alert)

    def _completed(self, due: Due, record: pb.ObjectsRecord) -> Due:
        """With its place and its crops."""
        alert, saved, store = due.alert, self._saved, self._watcher.store
        if alert.camera == self._camera and saved.position:
            alert.position.lat, alert.position.lon = saved.position
            alert.recording = saved.recording or "" if saved.is_file else ""
        elif alert.objects and (stored := store.get(max(alert.objects, key=lambda o: o.time_ms).sighting)):
            alert.position.lat, alert.position.lon = stored.lat, stored.lon
        crops = {revision.id: revision.crop for revision in record.sightings}
        return due._replace(
            crops=[
                crops.get(one.sighting) or (store.crop(one.sighting) if alert.hits and one.sighting else None)
                for one in alert.objects
            ]
        )
