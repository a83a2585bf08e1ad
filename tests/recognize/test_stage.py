"""Drawn traffic through the real decoder, tracker and OCR."""

from types import SimpleNamespace

import pytest

from loadtest.clips import write_video
from roadmesh.config import Config
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.runtime.source import committed
from roadmesh.runtime.topics import FRAME_INFO, OBJECTS, SIGHTINGS
from roadmesh.v1 import records_pb2 as pb
from tests.ingest.footage import NOON_MS, northwards, write
from tests.recognize.looks import CAR_BOX, burnt, car_with, plate
from tests.scenes import BLUE, COLUMNS, FPS, GREEN, Car, PaintDetector, film, passing


class Counted:
    def __init__(self, finder):
        self.finder, self.calls = finder, 0

    def find(self, *arguments):
        self.calls += 1
        return self.finder.find(*arguments)


@pytest.fixture
def watch(tmp_path, default_models):
    def run(cars=(), seconds=0, caption=None, confidence=0.99, frames=None, **place):
        path = tmp_path / "road.mp4"
        video = write_video(path, frames, FPS) if frames else film(path, cars, seconds, caption=caption)
        finder = Counted(default_models.text_finder)
        models = SimpleNamespace(
            detector=lambda _: PaintDetector(confidence),
            text_finder=finder,
            text_reader=default_models.text_reader,
        )
        (stream,) = plan_recordings(
            [video], PlanOptions(start_ms=NOON_MS, **(place or {"at": (50, 8)}))
        ).streams
        with open_pipeline(Config(data=tmp_path / "data"), models) as pipeline:
            done = pipeline.process(stream)
            sightings = list(pipeline.store.of_recordings([stream[0].id]))
            revisions = [r.value for r in committed(pipeline.log, done, SIGHTINGS) if r.value.id]
            objects, infos = (
                [r.value for r in committed(pipeline.log, done, t)] for t in (OBJECTS, FRAME_INFO)
            )
        return SimpleNamespace(
            sightings=sightings,
            plates=[s.plate for s in sightings],
            revisions=revisions,
            objects=objects,
            infos=infos,
            searches=finder.calls,
        )

    return run


def test_passing_car_gives_one_described_sighting(watch):
    seen = watch([passing("KT 482 HX", paint=BLUE)], 5, at=(50, 8), bearing_deg=0)
    (sighting,) = seen.sightings
    assert (sighting.plate, sighting.label, sighting.color) == ("KT482HX", "car", "blue")
    assert (sighting.direction, sighting.heading, sighting.final) == ("right", "E", True)
    assert 1000 <= sighting.time_ms - NOON_MS <= 1400 and 3600 <= sighting.last_seen_ms - NOON_MS <= 4000
    assert seen.revisions[-1].crop.startswith(b"\xff\xd8")


def test_objects_have_each_frame_with_what_is_known_so_far_and_every_revision(watch):
    seen = watch([passing("KT 482 HX", paint=BLUE)], 5, at=(50, 8), bearing_deg=0)
    marked = [(record.time_ms, record.marker) for record in seen.objects if record.HasField("marker")]
    assert marked == [(info.time_ms, info.marker) for info in seen.infos]
    assert [one for record in seen.objects for one in record.sightings] == seen.revisions
    views, (sighting,) = [one for record in seen.objects for one in record.objects], seen.sightings
    assert {(view.id, view.sighting) for view in views} == {(sighting.track, sighting.id)}
    assert (views[0].plate, views[0].direction) == ("", "")
    last = views[-1]
    assert (last.plate, last.color, last.direction, last.heading) == ("KT482HX", "blue", "right", "E")
    first_read = next(record for record in seen.objects if any(one.plate for one in record.objects))
    assert first_read.sightings[0].crop
    first_guess = next(record for record in seen.objects if any(one.likely_plate for one in record.objects))
    assert first_guess.time_ms < first_read.time_ms and not last.likely_plate
    assert first_guess.sightings[0].crop and not first_guess.sightings[0].plate


def test_every_plate_in_the_frame_is_read(watch):
    cars = [passing("KT482HX", top=20), passing("WM7355A", 1.4, top=240, paint=GREEN)]
    assert watch(cars, 5).plates == ["KT482HX", "WM7355A"]


def test_consecutive_fleet_plates_stay_two_vehicles(watch):
    cars = [passing("KT482HX"), passing("KT483HX", 4.2, paint=GREEN)]
    assert watch(cars, 8).plates == ["KT482HX", "KT483HX"]


def test_plate_is_published_while_the_car_is_in_view_and_reading_then_stops(watch):
    seen = watch([passing("KT482HX", seconds=16)], 18)
    first, last = next(one for one in seen.revisions if one.plate), seen.revisions[-1]
    assert (first.plate, first.state) == ("KT482HX", pb.SightingRecord.STATE_PROVISIONAL)
    assert first.time_ms < last.last_seen_ms - 8000
    assert {revision.id for revision in seen.revisions} == {last.id}
    assert seen.searches < 40  # Two searches in each of its 70 frames would be 140.


def test_plate_that_shows_late_in_a_long_track_is_read(watch):
    car = Car("KT482HX", {0: 100, 40: 400}, plate_from_s=35)
    (sighting,) = watch([car], 40).sightings
    assert (sighting.plate, sighting.time_ms) == ("KT482HX", NOON_MS)


def test_parked_car_with_others_passing_in_front_is_one_sighting(watch):
    parked = Car("KT482HX", {0: 270, 14: 270}, top=100)
    others = [passing("WM7355A", 2, top=190, paint=GREEN), passing("PL6094C", 7, top=190, paint=BLUE)]
    seen = watch([parked, *others], 14)
    assert [(s.plate, s.color) for s in seen.sightings] == [
        ("KT482HX", "red"),
        ("WM7355A", "green"),
        ("PL6094C", "blue"),
    ]
    assert seen.sightings[0].direction == "stationary"


def test_car_that_is_hidden_for_a_few_seconds_is_one_visit(watch):
    (sighting,) = watch([passing("KT482HX", seconds=16, hidden_s=(7, 12))], 18).sightings
    assert sighting.plate == "KT482HX" and sighting.last_seen_ms - sighting.time_ms > 14_000


def test_car_that_comes_back_later_is_two_visits(watch):
    assert watch([passing("KT482HX"), passing("KT482HX", 20)], 24).plates == ["KT482HX"] * 2


def test_track_that_passes_to_the_next_car_is_split_by_the_plates(watch):
    cars = [Car("KT482HX", {0: 0, 4: 200}), Car("WM7355A", {4.05: 202, 10: 500})]
    assert watch(cars, 10).plates == ["KT482HX", "WM7355A"]


def test_moving_camera_gives_a_sighting_every_50_m(watch, tmp_path):
    ahead = Car("KT482HX", {0: 250, 6: 300, 12: 250})
    seen = watch([ahead], 12, gps=write(tmp_path / "drive.gpx", northwards(-5, 20)))
    assert seen.plates == ["KT482HX"] * 3
    assert len({s.track for s in seen.sightings}) == 1
    assert [round((s.lat - 50) * 111_195 / 50) for s in seen.sightings] == [0, 1, 2]
    assert {(s.mobile, s.heading) for s in seen.sightings} == {(True, "N")}


@pytest.mark.parametrize("text", ["2026-03-01 12:00:07", "NORTH12", "AB12CDE"])
@pytest.mark.parametrize("y", [296, 400])
def test_text_burnt_in_over_a_vehicle_is_no_plate(watch, text, y):
    car = passing(None, seconds=6, top=y - 136)
    assert watch([car], 8, caption=(text, COLUMNS // 2, y)).plates == [None]


def test_plate_is_read_beside_a_burnt_in_name(watch):
    assert watch([passing("KT482HX", seconds=6)], 8, caption=("NORTH12", 400, 244)).plates == ["KT482HX"]


@pytest.mark.parametrize(("style", "own"), [("boxed", "KT482HX"), ("outlined", None)])
def test_name_burnt_in_over_a_parked_car_is_never_its_plate(watch, style, own):
    frame = burnt(car_with(own and plate(own, size=22)), "M25 J12N", (400, 255), style)
    seen = watch(frames=[frame] * 2 * FPS)
    assert seen.plates == [own] and {one.plate for one in seen.revisions} <= {"", own}


def test_name_on_a_black_box_is_not_published_while_a_car_creeps_under_it(watch):
    frames = [
        burnt(car_with(None, left=CAR_BOX[0] + step), "M25 J12N", (400, 290), "boxed") for step in range(20)
    ]
    seen = watch(frames=frames)
    assert seen.plates == [None] and not any(one.plate for one in seen.revisions)


def test_white_on_black_plate_is_read_since_it_moves(watch):
    black = plate("KT482HX", (255, 255, 255), (0, 0, 0))
    assert watch(frames=[car_with(black, left=left) for left in range(100, 400, 20)]).plates == ["KT482HX"]


@pytest.mark.parametrize(
    "text", ["PLUMBING", "3768750", "0800 424242", "20140428", "24HOURS", "EXPRESS 24", "A1 TAXIS"]
)
def test_lettering_on_a_van_is_no_plate(watch, text):
    assert watch([passing(None, seconds=6, lettering=text)], 8).plates == [None]


def test_plate_is_preferred_to_lettering(watch):
    assert watch([passing("KT482HX", lettering="TRANSIT350")], 5).plates == ["KT482HX"]


@pytest.mark.parametrize("plate", ["GWAGEN", "4827351", "B 52\nXK 48", "MOM"])
def test_plates_of_no_usual_format_are_kept_as_read(watch, plate):
    assert watch([passing(plate, seconds=5)], 7).plates == ["".join(plate.split())]


def test_doubtful_detections_count_only_if_they_drive_past_or_show_a_plate(watch):
    bush, parked = Car(None, {0: 20, 9: 20}, top=10), Car("KT482HX", {0: 400, 9: 400}, top=10, paint=BLUE)
    seen = watch([bush, parked, passing(None, top=240, paint=GREEN)], 9, confidence=0.8)
    assert [(s.plate, s.color) for s in seen.sightings] == [("KT482HX", "blue"), (None, "green")]
    views = [one for record in seen.objects for one in record.objects]
    assert {one.id for one in views if not one.faint} == {s.track for s in seen.sightings}
    assert len({one.id for one in views}) == 3
