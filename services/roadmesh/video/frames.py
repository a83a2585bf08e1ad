"""One full frame of a sighting."""

from dataclasses import replace

from roadmesh.config import Config
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store
from roadmesh.store.search import Hidden
from roadmesh.video.clips import Cutter
from roadmesh.video.moments import Around, Moment, locate
from roadmesh.video.pictures import frames_at
from roadmesh.video.reader import Reader
from roadmesh.video.vault import Vault


def frame_of(store: Store, config: Config, sighting: Sighting, time_ms: int, hidden: Hidden) -> bytes | None:
    """The first from that time on, as an upright JPEG, if it is kept. A masked camera has none."""
    vault, first = Vault(store.shelves, config), Moment.of_sighting(sighting)
    offset_ms = None if first.offset_ms is None else first.offset_ms + time_ms - sighting.time_ms
    footage = locate(
        Reader(vault, hidden), replace(first, time_ms=time_ms, length_ms=0, offset_ms=offset_ms), Around(0, 1)
    )
    frames = (frame for clip in Cutter(vault, footage) for frame in frames_at(clip, [footage.moment_ms]))
    return next((jpeg for _, jpeg in frames), None)
