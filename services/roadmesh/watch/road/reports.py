"""Road events as alerts, and crossings as UVAP's records."""

from dataclasses import dataclass
from typing import Any

from roadmesh.domain.digest import digest
from roadmesh.domain.labels import TYPE_OF_LABEL
from roadmesh.domain.times import format_time
from roadmesh.runtime.topics import PASSES, Record
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.alerts_pb2 import Alert, AlertObject, Audience
from roadmesh.watch.road.lines import Crossing
from roadmesh.watch.road.plan import Zone
from roadmesh.watch.road.stops import Stop
from roadmesh.watch.road.traffic import QUARTER_MS, Level
from roadmesh.watch.road.trails import Trail


def pass_record(crossing: Crossing, time_ms: int) -> Record[pb.PassDetectionRecord]:
    event = pb.PassEvent(
        id=pb.PassEventId(track_key=crossing.trail.key, serial=crossing.serial),
        pass_line_id=crossing.line.name,
        cross_dir=pb.PassEvent.LR if crossing.rightwards else pb.PassEvent.RL,
        section_idx=crossing.section,
        cross_point=pb.Point(x=round(crossing.point[0]), y=round(crossing.point[1])),
        crossed_ms=crossing.time_ms,
        type=TYPE_OF_LABEL.get(crossing.trail.label, pb.VEHICLE),
    )
    record = pb.PassDetectionRecord(
        type=pb.PassDetectionRecord.PASS_CANDIDATE, pass_candidate={"pass": event}, time_ms=time_ms
    )
    return Record(PASSES, crossing.line.name, record)


@dataclass(frozen=True)
class Reporter:
    """Of one instant. An id is made of what happened, so a replay gives the same."""

    camera: str
    file: str
    position: tuple[float, float] | None
    record: pb.ObjectsRecord

    def crossing(self, crossing: Crossing) -> Alert:
        way = "left to right" if crossing.rightwards else "right to left"
        name, trail = crossing.line.name, crossing.trail
        alert = self._alert(Alert.KIND_LINE_CROSSED, name, crossing.time_ms, trail.key, crossing.time_ms)
        alert.values.update({"direction": way.replace(" ", "_")})
        return self._with(trail, alert, f"crossed {name} from {way}")

    def wrong_way(self, zone: Zone, trail: Trail) -> Alert:
        alert = self._alert(Alert.KIND_WRONG_WAY, zone.name, trail.seen_ms, trail.key)
        return self._with(trail, alert, f"is going the wrong way in {zone.name}")

    def stop(self, stop: Stop) -> Alert:
        zone, stay, trail = stop
        alert = self._alert(Alert.KIND_STOPPED, zone.name, trail.seen_ms, stay.key, stay.began_ms)
        seconds = round((trail.seen_ms - stay.since_ms) / 1000)
        alert.values.update({"stopped_s": seconds, "since": format_time(stay.began_ms)})
        return self._with(trail, alert, f"has stood in {zone.name} for {seconds:,} s")

    def traffic(self, from_ms: int, level: Level) -> Alert:
        name, rate, usual = f"{level.verdict} traffic", round(level.rate), round(level.usual)
        alert = self._alert(Alert.KIND_UNUSUAL_TRAFFIC, name, min(from_ms + QUARTER_MS, self.record.time_ms))
        alert.id = digest(alert.kind, self.camera, name, from_ms)
        alert.summary = f"Traffic is {level.verdict}: {rate:,} vehicles an hour, where {usual:,} is usual."
        values = {"vehicles_per_hour": rate, "usual_per_hour": usual, "days": level.days}
        alert.values.update({"level": level.verdict, "since": format_time(from_ms), **values})
        return alert

    def _alert(self, kind: "Alert.Kind", name: str, time_ms: int, *identity: Any) -> Alert:
        alert = Alert(
            id=digest(kind, self.camera, self.file, name, identity),
            kind=kind,
            name=name,
            time_ms=time_ms,
            camera=self.camera,
            recording=self.file,
            audience=Audience(everyone=True),
        )
        if self.position:
            alert.position.lat, alert.position.lon = self.position
        return alert

    def _with(self, trail: Trail, alert: Alert, deed: str) -> Alert:
        """Plates stay out of the stage's state, so one that has left the picture is reported without."""
        left, top, right, bottom = trail.box
        shown = AlertObject(
            id=trail.id,
            sighting=trail.sighting,
            camera=self.camera,
            recording=self.file,
            time_ms=trail.seen_ms,
            label=trail.label,
            box=(left, top, right - left, bottom - top),
        )
        if now := next((one for one in self.record.objects if one.id == trail.id), None):
            shown.color, shown.plate, shown.direction = now.color, now.plate, now.direction
            shown.confidence = now.detection_confidence
        alert.objects.append(shown)
        words = " ".join(filter(None, (shown.color, shown.label or "vehicle")))
        alert.summary = f"{'An' if words[0] in 'aeiou' else 'A'} {words} {deed}."
        return alert
