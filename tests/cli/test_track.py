import pytest

from tests.support import refusal, roadmesh, rows

TWO_CARS = """frame,objectname,xmin,ymin,xmax,ymax,id
3,car,100.1,50,180.3,90,7
3,bus,600,200,900,400,7
4,bus,590,200,890,400,7
4,car,110,50,190,90,8
"""


@pytest.fixture
def events(tmp_path):
    path = tmp_path / "events.csv"
    path.write_text(TWO_CARS)
    return path


def test_each_box_is_printed_with_its_track(events, tmp_path):
    printed = rows("track", events, "--fps", 10, "--data", tmp_path)
    assert [(row["frame"], row["id"], row["label"], row["box"]) for row in printed] == [
        (3, 1, "car", [100.1, 50, 80.2, 40]),
        (3, 2, "bus", [600, 200, 300, 200]),
        (4, 1, "car", [110, 50, 80, 40]),
        (4, 2, "bus", [590, 200, 300, 200]),
    ]


def test_file_with_no_tracks_says_so(events):
    events.write_text(TWO_CARS.splitlines()[0])
    result = roadmesh("track", events, "--fps", 10)
    assert (result.returncode, result.stdout) == (0, "")
    assert "No tracks" in result.stderr


def test_fault_late_in_the_file_is_named_with_its_line(events):
    events.write_text(TWO_CARS + "2,car,1,1,9,9,1\n")
    assert "events.csv: line 6: frame 2 comes after frame 4" in refusal("track", events, "--fps", 10)


@pytest.mark.parametrize("fps", ["0", "nan"])
def test_impossible_frame_rate_is_refused(events, fps):
    assert "--fps" in refusal("track", events, "--fps", fps)
