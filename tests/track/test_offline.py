import pytest

from loadtest.tracking import as_printed, hota, load_drives
from roadmesh.domain.boxes import Detection
from roadmesh.domain.errors import InputError
from roadmesh.domain.events import Event
from roadmesh.track.offline import track_events
from tests.support import shared


def car(frame, x=100, label="car"):
    return Event(frame, Detection(label, 0.95, (x, 50, x + 80, 90)))


@pytest.mark.parametrize(("fps", "bytetrack"), [(10, 81.7), (5, 77.5)])
def test_hota_on_kitti_beats_bytetrack(fps, bytetrack):
    shared("tracking")
    assert hota(load_drives(fps), as_printed)["all"] >= bytetrack + 2


def test_short_gap_is_filled_and_a_long_one_is_not():
    boxes = track_events([car(frame, x=100 + 2 * frame) for frame in (0, 1, 2, 5, 20)], fps=10)
    assert [(b.frame, b.id, b.box[0], b.confidence) for b in boxes] == [
        (frame, 1, 100 + 2 * frame, None if frame in (3, 4) else 0.95) for frame in (0, 1, 2, 3, 4, 5, 20)
    ]


@pytest.mark.parametrize(("fps", "ids"), [(100, [1, 1, 1, 1]), (10, [1, 1, 2, 2])])
def test_absence_is_measured_in_seconds(fps, ids):
    assert [b.id for b in track_events([car(frame) for frame in (0, 1, 150, 151)], fps)] == ids


def test_huge_jump_in_frame_number_starts_a_new_track():
    frames = [0, 1, 10**15 - 1, 10**15]
    boxes = track_events([car(frame) for frame in frames], fps=0.5)
    assert [(b.frame, b.id) for b in boxes] == list(zip(frames, [1, 1, 2, 2], strict=True))


def test_track_has_its_commonest_label():
    events = [car(frame, label=label) for frame, label in enumerate(["Truck", "Van", "Van"])]
    assert [b.label for b in track_events(events, fps=10)] == ["Van"] * 3


def test_overfull_frame_is_refused():
    with pytest.raises(InputError, match="frame 7 has 2,001 rows"):
        track_events([car(7)] * 2001, fps=10)
