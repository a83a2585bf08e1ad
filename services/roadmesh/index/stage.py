"""Writes one stream's sightings to the store, and after them its coverage and latest picture."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from roadmesh.domain.revisions import sighting_of
from roadmesh.domain.sighting import Sighting
from roadmesh.index.meters import note_stored
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import PROGRESS, SIGHTINGS, Record
from roadmesh.store import Store, coverage
from roadmesh.store.quality import Examiner
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import LatestFrame


class IndexStage(Stage):
    """It saves no state: the store ignores what it has had, so a replay changes nothing."""

    name = "index"
    version = 2
    inputs = (SIGHTINGS,)
    outputs = ()
    batch_size = 256

    def __init__(
        self, store: Store, camera: str, stream: str, lineage: str, settings: Mapping[str, str] = {}
    ) -> None:
        """With `settings`, by recording, the end of a whole stream replaces what other runs made of those."""
        self._settings = settings
        self._store = store
        self._camera = camera
        self._stream = stream
        self._lineage = lineage
        self._recorder = coverage.Recorder(store, camera, stream, lineage)
        self._examiner = Examiner(store, camera, stream, lineage)
        self._pictured: str | None = None

    def process(self, moments: Sequence[Moment]) -> Iterable[Record[Any]]:
        records = [record.value for moment in moments for record in moment.data(SIGHTINGS)]
        standing: list[Sighting] = []
        retracted: list[Sighting] = []
        crops: dict[str, bytes] = {}
        for record in sorted(records, key=lambda record: record.revision):
            sighting = sighting_of(record, self._camera, self._stream, self._lineage)
            if record.state == pb.SightingRecord.STATE_RETRACTED:
                retracted.append(sighting)
                crops.pop(record.id, None)
            else:
                standing.append(sighting)
                if record.crop:
                    crops[record.id] = record.crop
        # Retractions go first, so that what they withdraw is never searchable for a moment.
        if records:
            self._store.retract(retracted)
            self._store.put(standing, crops)
        self._note_progress(moments)
        note_stored(moments, is_live=not self._settings)
        if self._settings and moments[-1].is_last and moments[-1].status != pb.FRAME_STATUS_GAP:
            self._store.finish_run(list(self._settings), self._stream, self._lineage, self._settings)
        return ()

    def _note_progress(self, moments: Sequence[Moment]) -> None:
        reports = [moment.end_of_frame(SIGHTINGS).value for moment in moments if moment.marker == PROGRESS]
        spans = [span for report in reports for span in report.progress.spans]
        for span in spans:
            span.recording = self._file(span)
        self._recorder.add(spans, moments[-1].is_last)
        checked = [(one.time_ms, one.progress.checkup) for one in reports if one.progress.HasField("checkup")]
        for _, checkup in checked:
            checkup.recording = self._file(checkup)
        self._examiner.add(checked)
        if latest := next((report for report in reversed(reports) if report.progress.jpeg), None):
            frame = LatestFrame(jpeg=latest.progress.jpeg, time_ms=latest.time_ms)
            coverage.put_frame(self._store, self._camera, file := self._file(latest.origin), frame)
            if self._pictured not in (None, file):  # Or a dashcam's card would leave one for each minute.
                coverage.drop_frames(self._store, self._camera, [self._pictured])
            self._pictured = file

    def _file(self, origin: pb.Origin | pb.Progress.Span | pb.Checkup) -> str:
        """Its recording, unless that is only one connection of a live camera."""
        return origin.recording if origin.name or origin.recording in self._settings else ""
