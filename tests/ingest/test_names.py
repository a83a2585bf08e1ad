from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.ingest.folders import camera_of
from roadmesh.ingest.names import NamePattern, natural_key, time_in_name, view

MORNING = "2026-03-01T08:30:05"
MOMENTS = st.datetimes(datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2060-01-01"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("20260301_083005_NF.mp4", MORNING),
        ("2026_0301_083005_001F.MP4", MORNING),
        ("NO20260301-083005-000123F.MP4", MORNING),
        ("20260301-083005-0030.mp4", MORNING),
        ("DJI_20260301083005_0001_D.MP4", MORNING),
        ("ch01_20260301083005_20260301084505.dav", MORNING),
        ("RecM01_20260301_083005_083105_6D28808.mp4", MORNING),
        ("2026-03-01_08-30-05-front.mp4", MORNING),
        ("gate 2026.03.01 - 08.30.05.mkv", MORNING),
        ("2026-03-01-08h30m05s.ts", MORNING),
        ("FILE260301-083005F.MP4", MORNING),
        ("260301_083005_001_FH.MP4", MORNING),
        ("2026-03-01/08.30.05-08.31.05[R][0@0][0].dav", MORNING),
        ("2026-03-01/001/dav/08/08.30.05-08.31.05[R][0@0][0].dav", MORNING),
        ("2026-03-01_08-30.mp4", "2026-03-01T08:30:00"),
        ("Recording 2026-03-01 at 8.30.05\u202fPM.mov", "2026-03-01T20:30:05"),
        ("10.0.0.64_01_20260301083005123.mp4", f"{MORNING}.123"),
        ("20260301T083005Z.mp4", f"{MORNING}Z"),
        ("20260301_083005_UTC.mp4", f"{MORNING}Z"),
        ("20260301_083005zone1.mp4", MORNING),
        ("2026-03-01T08-30-05+0530.mp4", f"{MORNING}+05:30"),
        ("2026-03-01T08:30:05-05:00.mp4", f"{MORNING}-05:00"),
        ("2026-03-01 08.30.05 UTC-0500.mp4", f"{MORNING}-05:00"),
    ],
)
def test_usual_spellings_of_a_time_are_recognised(name, expected):
    assert time_in_name(Path(name)) == datetime.fromisoformat(expected)


@pytest.mark.parametrize(
    "name",
    ["clip.mp4", "20260301_0012.mp4", "01-03-2026_08-30-05.mp4", "20260231_083005.mp4", "1772353805.mp4"],
)
def test_counters_and_ambiguous_dates_are_not_times(name):
    assert time_in_name(Path(name)) is None


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("%d-%m-%Y_%H-%M-%S", "gate_01-03-2026_08-30-05_x.mp4", MORNING),
        ("%m.%d.%y %I.%M.%S %p", "3.1.26 8.30.05 am.mp4", MORNING),
        ("%d%m%y%H%M%S", "ch1_010326083005.mp4", MORNING),
        ("%d%b%Y(%H%M%S).mp4", "01MAR2026(083005).MP4", MORNING),
        ("%Y-%m-%d/%H/gate/%M.%S", "2026-03-01/08/gate/30.05.mp4", MORNING),
        ("%s", "gate-1772353805.mp4", f"{MORNING}Z"),
        ("%Y%m%d%H%M%S%z", "20260301083005-0800.mp4", f"{MORNING}-08:00"),
    ],
)
def test_pattern_is_found_anywhere_in_the_name(pattern, name, expected):
    assert NamePattern(pattern).find(Path(name)) == datetime.fromisoformat(expected)


@pytest.mark.parametrize("pattern", ["%H%M%S", "%Y%m%d", "YYYYMMDD", "%Y%m%d%H%Q", "%Y%m%d%H%m", "%Y%m%d%H%"])
def test_pattern_that_cannot_give_a_time_is_refused(pattern):
    with pytest.raises(InputError, match="--name-pattern"):
        NamePattern(pattern)


@given(MOMENTS, st.sampled_from(["%Y%m%d%H%M%S", "%Y-%m-%d_%H-%M-%S", "%Y_%m%d_%H%M%S", "%Y%m%dT%H%M%S"]))
def test_any_time_written_into_a_name_is_read_back(moment, pattern):
    path = Path(f"cam7_{moment.strftime(pattern)}_0042.mp4")
    assert time_in_name(path) == NamePattern(pattern).find(path) == moment.replace(microsecond=0)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("20170709_081815_NF.mp4", "front"),
        ("20170709_081815_ER.mp4", "rear"),
        ("2026_0301_083005_002R.MP4", "rear"),
        ("2026-03-01_08-30-05-back.mp4", "rear"),
        ("Rear/0001.mp4", "rear"),
        ("ch02_20260301083005.mp4", "2"),
        ("cam_20260301083005.mp4", None),
        ("cam_2.mp4", None),
        ("waterfront.mp4", None),
    ],
)
def test_lens_is_read_from_the_name(name, expected):
    assert view(Path(name)) == expected


def test_numbers_in_names_sort_by_value():
    names = ["clip.mp4", "Clip2.mp4", "clip10.mp4"]
    assert sorted(["clip10.mp4", "Clip2.mp4", "clip.mp4"], key=lambda name: natural_key(Path(name))) == names


@pytest.mark.parametrize(
    ("inside", "camera"),
    [
        ("a.mp4", "night"),
        ("gate/a.mp4", "gate"),
        ("gate/2026-03-01/08/a.mp4", "gate"),
        ("2026-03-01/gate/a.mp4", "gate"),
        ("gate/1 March 2026/a.mp4", "gate"),
        ("van/DCIM/100MEDIA/a.mp4", "van"),
        ("DCIM/Movie/Parking/a.mp4", "night"),
        ("parking/a.mp4", "parking"),
        ("Event/a.mp4", "night"),
        ("cam2/a.mp4", "cam2"),
        ("101/a.mp4", "101"),
        ("102/a.mp4", "night"),
    ],
)
def test_camera_is_the_nearest_folder_that_names_one(tmp_path, inside, camera):
    assert camera_of(tmp_path / "night" / inside, tmp_path / "night", configured={"101"}) == camera
