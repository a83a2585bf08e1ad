"""What has become searchable, and how soon, for Prometheus."""

from collections.abc import Iterable

from prometheus_client import Counter, Histogram

from roadmesh.domain.times import now_ms
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import PROGRESS, SIGHTINGS

_DELAY = Histogram(
    "roadmesh_capture_to_searchable_seconds",
    "From a live frame's capture until the store has what it gave.",
    buckets=(0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 30, 60, 300, 1800, 3600),
)
_VIDEO = Counter("roadmesh_video_seconds", "Video that index has noted.", ["status"])
_ANALYSED, _GAP = _VIDEO.labels("analysed"), _VIDEO.labels("gap")


def note_stored(moments: Iterable[Moment], is_live: bool) -> None:
    stored_ms = now_ms()
    for moment in moments:
        is_seen = moment.marker is None
        if moment.marker == PROGRESS:
            for span in moment.end_of_frame(SIGHTINGS).value.progress.spans:
                (_GAP if span.gap else _ANALYSED).inc(max(span.to_ms - span.from_ms, 0) / 1000)
                is_seen = not span.gap
        if is_live and is_seen:
            _DELAY.observe(max(stored_ms - moment.time_ms, 0) / 1000)
