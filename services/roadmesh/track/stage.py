"""The track stage: detections in, track changes out."""

from collections.abc import Iterator, Sequence
from typing import Any

from roadmesh.domain.boxes import Detection, from_rect
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, TRACKS, Record
from roadmesh.track.tracker import Frame, Tracker
from roadmesh.v1 import records_pb2 as pb


class TrackStage(Stage):
    name = "track"
    version = 1
    inputs = (FRAME_INFO, DETECTIONS)
    outputs = (TRACKS,)

    def __init__(self) -> None:
        self._tracker = Tracker()

    def process(self, moments: Sequence[Moment]) -> list[Record[Any]]:
        return [record for moment in moments for record in self._changes(moment)]

    def snapshot(self) -> bytes:
        return self._tracker.snapshot()

    def restore(self, snapshot: bytes) -> None:
        self._tracker.restore(snapshot)

    def _changes(self, moment: Moment) -> Iterator[Record[pb.TrackChangeRecord]]:
        time_ms = moment.time_ms
        if moment.is_frame and moment.status != pb.FRAME_STATUS_GAP:
            frame = _frame(moment)
            changes = self._tracker.update(frame)
            ended = changes.ended
            for link in changes.links:
                left, top, right, bottom = frame.detections[link.detection].box
                change = pb.TrackChangeRecord(
                    detection_key=frame.keys[link.detection],
                    point=pb.Point(x=int(left + right) // 2, y=int(top + bottom) // 2),
                    confirmed=link.confirmed,
                    time_ms=time_ms,
                )
                yield Record(TRACKS, link.track, change)
        else:
            ended = self._tracker.finish() if moment.is_last else self._tracker.age(time_ms)
        for key in ended:
            yield Record(TRACKS, key, pb.TrackChangeRecord(end_of_track=True, time_ms=time_ms))
        if moment.is_frame:
            yield TRACKS.end_of_frame(time_ms, moment.status)


def _frame(moment: Moment) -> Frame:
    info = moment.end_of_frame(FRAME_INFO).value
    records = moment.data(DETECTIONS)
    found = (record.value for record in records)
    return Frame(
        time_ms=moment.time_ms,
        keys=[record.key for record in records],
        detections=[
            Detection(LABEL_OF_TYPE[d.type], d.detection_confidence, from_rect(d.bounding_box)) for d in found
        ],
        bounds=(0, 0, info.columns, info.rows) if info.columns else None,
        view_motion=tuple(info.view_motion),
        view_moving=info.view_moving,
        unchanged=moment.status == pb.FRAME_STATUS_UNCHANGED,
    )
