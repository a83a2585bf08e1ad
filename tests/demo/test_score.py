from dataclasses import replace

from roadmesh.demo.film import Pass
from roadmesh.demo.score import Recovery, score
from roadmesh.demo.town import Vehicle
from roadmesh.domain.sighting import Sighting

TRUTH = [
    Pass("gate", Vehicle("AB10 CDE", "red", 0, 0, (0, 1)), 1000, 4000, 90),
    Pass("gate", Vehicle("XY77 ZZZ", "blue", 0, 0, (0, 1)), 2000, 6000, 30),
]
PERFECT = Recovery(
    passes=2,
    passes_found=2,
    extra_sightings=0,
    plates_legible=1,
    plates_right=1,
    plates_invented=0,
    colors_right=2,
)
RED = Sighting(
    id="1",
    track="1",
    plate="ab1O-cde",
    confidence=1,
    time_ms=1200,
    last_seen_ms=3800,
    lat=0,
    lon=0,
    camera="gate",
    color="red",
)
BLUE = replace(RED, id="2", track="2", plate=None, time_ms=2200, last_seen_ms=5800, color="blue")


def test_plates_are_compared_by_key_and_an_illegible_one_need_not_be_read():
    assert score(TRUTH, [BLUE, RED]) == PERFECT


def test_no_sightings_recover_nothing():
    assert score(TRUTH, []) == replace(PERFECT, passes_found=0, plates_right=0, colors_right=0)


def test_a_misread_plate_is_invented():
    misread = replace(RED, plate="AB10 CDF")
    assert score(TRUTH, [misread, BLUE]) == replace(PERFECT, plates_right=0, plates_invented=1)


def test_the_right_plate_at_the_wrong_camera_or_time_finds_nothing():
    for astray in (replace(RED, camera="yard"), replace(RED, time_ms=9000, last_seen_ms=9500)):
        assert score(TRUTH, [astray, BLUE]) == replace(
            PERFECT, passes_found=1, extra_sightings=1, plates_right=0, plates_invented=1, colors_right=1
        )


def test_a_pass_seen_twice_is_extra_unless_the_camera_moved():
    again = replace(RED, id="3", time_ms=3000)
    assert score(TRUTH, [RED, again, BLUE]) == replace(PERFECT, extra_sightings=1)
    assert score(TRUTH, [replace(s, mobile=True) for s in (RED, again, BLUE)]) == PERFECT
