"""Which candidates are listed, and in what order."""

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.feedback.service import FeedbackService
from roadmesh.store import open_store
from roadmesh.v1.feedback_pb2 import JudgeRequest
from roadmesh.v1.reid_pb2 import Candidate
from tests.reid.rig import Asker, crop, ids, locally, see
from tests.stores import HOUR_MS, sighting

KM = 1 / 111.195
"""In degrees of latitude."""
CLEAR = {"confidence": 0.99}


@pytest.fixture
def store(tmp_path):
    with open_store(Config(data=tmp_path)) as store:
        yield store


@pytest.fixture
def ask(store, default_models):
    return Asker(store, default_models)


def test_same_vehicle_comes_first_and_its_own_camera_is_left_out_unless_asked_for(store, ask):
    see(store, "subject", 1, camera="gate")
    see(store, "back", 1, 1, hour=5, camera="gate")
    see(store, "again", 1, 3, hour=1)
    for other in range(2, 6):
        see(store, f"other{other}", other, hour=other)
    answer = ask("subject")
    assert ids(answer)[0] == "again" and len(ids(answer)) == 5
    similarities = [one.similarity for one in answer.candidates]
    assert similarities == sorted(similarities, reverse=True) and answer.subject.id == "subject"
    assert answer.summary.startswith("5 candidates.") and not answer.catching_up
    assert ids(ask("subject", same_camera=True, limit=2)) == ["back", "again"]
    assert ids(ask("subject", camera="gate")) == ["back"]
    assert set(ids(ask("subject", period={"from_ms": 2 * HOUR_MS, "to_ms": 4 * HOUR_MS}))) == {
        "other2",
        "other3",
    }
    assert not ids(ask("subject", area={"south": 0, "west": 0, "north": 1, "east": 1}))


def test_those_that_could_not_have_got_there_are_dropped_and_counted(store, ask):
    see(store, "subject", 1, last_seen_ms=HOUR_MS)
    see(store, "in time", 1, hour=1.5, lat=51.5 + 90 * KM)
    see(store, "earlier", 1, hour=-0.5, lat=51.5 + 90 * KM)
    see(store, "too soon", 1, hour=1.4, lat=51.5 + 90 * KM)
    see(store, "too late", 1, hour=-0.5, last_seen_ms=-HOUR_MS // 4, lat=51.5 + 90 * KM)
    see(store, "by a wrong clock", 1, hour=0.5, lat=51.5 + 1.2 * KM)
    answer = ask("subject")
    gaps_s = {one.sighting.id: one.gap_s for one in answer.candidates}
    assert gaps_s == {"in time": 1800, "earlier": -1800, "by a wrong clock": 0}
    assert answer.dropped_too_far == 2 and "Dropped 2 " in answer.summary and "200 km/h" in answer.summary
    assert ask("subject", max_speed_kmh=400).dropped_too_far == 0
    photo = {"crop": crop(1)}
    assert len(ids(unplaced := ask(vehicle=photo))) == 6 and "not checked" in unplaced.summary
    assert not unplaced.candidates[0].HasField("distance_m")
    placed = ask(vehicle=photo, seen={"time_ms": 0, "position": {"lat": 51.5 + 90 * KM, "lon": -0.12}})
    assert placed.dropped_too_far == 1 and "subject" not in ids(placed)


def test_only_plates_that_were_clearly_read_as_another_rule_a_candidate_out(store, ask):
    see(store, "subject", 1, plate="AB 1234", **CLEAR)
    see(store, "same, from behind", 2, hour=1, plate="ab-i234", **CLEAR)
    see(store, "unread", 1, 1, hour=1)
    see(store, "misread", 1, 2, hour=1, plate="AB 1284", **CLEAR)
    see(store, "half hidden", 1, 3, hour=1, plate="1234", **CLEAR)
    see(store, "weak", 1, 4, hour=1, plate="XY 999", confidence=0.6)
    see(store, "twin", 1, 0, hour=1, plate="XY 999", **CLEAR)
    answer = ask("subject")
    assert {one.sighting.id: one.plates for one in answer.candidates} == {
        "same, from behind": Candidate.PLATES_SAME,
        "unread": Candidate.PLATES_UNSPECIFIED,
        "misread": Candidate.PLATES_NEAR,
        "half hidden": Candidate.PLATES_NEAR,
        "weak": Candidate.PLATES_DIFFERENT,
    }
    assert ids(answer)[0] == "same, from behind" and answer.dropped_other_plate == 1
    by_looks = ids(ask("subject", ignore_plates=True))
    assert (by_looks[0], by_looks[-1]) == ("twin", "same, from behind")


def test_confirmed_comes_first_whatever_the_rules_say_and_rejected_comes_last(store, ask):
    for id, vehicle, fields in (
        ("subject", 1, {}),
        ("twin", 1, {}),
        ("other", 2, {}),
        ("far", 3, {"lat": 10}),
    ):
        see(store, id, vehicle, **fields)
    feedback = FeedbackService(store, Config())
    locally(feedback, "Judge", JudgeRequest(sighting_id="far", candidate_id="subject", same=True))
    locally(feedback, "Judge", JudgeRequest(sighting_id="subject", candidate_id="twin", same=False))
    assert [(one.sighting.id, one.review) for one in ask("subject").candidates] == [
        ("far", Candidate.REVIEW_CONFIRMED),
        ("other", Candidate.REVIEW_UNSPECIFIED),
        ("twin", Candidate.REVIEW_REJECTED),
    ]
    assert ids(ask("subject", camera="camera-other")) == ["other"]


def test_car_that_a_dashcam_follows_is_one_candidate(store, ask):
    see(store, "subject", 1)
    for view in (3, 1, 2):
        see(store, f"leg{view}", 1, view, camera="van", track="ahead", mobile=True)
    assert ids(ask("subject")) == ["leg1"]
    assert ids(ask("leg1", same_camera=True)) == ["subject"]


def test_people_are_neither_subjects_nor_candidates(store, ask):
    see(store, "subject", 1)
    see(store, "walker", 1, label="person")
    assert not ids(ask("subject"))
    for question in ({"sighting_id": "walker"}, {"vehicle": {"crop": crop(1), "label": "Person"}}):
        with pytest.raises(InputError, match="only vehicles"):
            ask(**question)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({}, "give a sighting"),
        ({"sighting_id": "a", "limit": 201}, "at most 200"),
        ({"sighting_id": "a", "max_speed_kmh": float("nan")}, "highest speed"),
        ({"sighting_id": "a", "seen": {}}, "its own time"),
        ({"sighting_id": "a" * 1001}, "1,000 characters"),
        ({"vehicle": {"crop": b"text"}}, "crop: not a picture"),
        ({"vehicle": {"crop": bytes(1_000_001)}}, "1,000,000 bytes"),
        ({"vehicle": {"crop": crop(1)}, "seen": {"time_ms": 1}}, "needs a position"),
        ({"vehicle": {"crop": crop(1)}, "seen": {"position": {"lat": 91}}}, "latitude"),
    ],
)
def test_bad_question_is_refused_with_its_cause(ask, question, cause):
    with pytest.raises(InputError, match=cause):
        ask(**question)


def test_sighting_that_is_unknown_or_has_no_crop_is_not_found(store, ask):
    store.put([sighting("imported")])
    for id, cause in (("nobody", "no such sighting"), ("imported", "has no crop")):
        with pytest.raises(NotFoundError, match=cause):
            ask(id)


@pytest.mark.parametrize("settings", [{"count_only": True}, {"reid": {"enabled": False}}])
def test_site_can_rule_it_out(store, default_models, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Asker(store, default_models, **settings)("a")
