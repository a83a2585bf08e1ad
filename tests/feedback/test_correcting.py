import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from roadmesh.access.audit import AuditLog
from roadmesh.config import Config
from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.domain.patterns import Pattern
from roadmesh.domain.sighting import sighting_row
from roadmesh.privacy.retention import sweep
from roadmesh.query import queries
from roadmesh.rpc.messages import from_sighting
from roadmesh.store import open_store
from roadmesh.store.corrected import Corrected
from roadmesh.store.cutting import decoded
from roadmesh.store.feedback import Ledgers, view
from roadmesh.store.ledger import uncorrected
from roadmesh.store.search import Search
from roadmesh.v1 import feedback_pb2 as pb
from roadmesh.v1.privacy_pb2 import AmendRequest
from tests.feedback.rig import CROP, RIGHT_HALF, act_as, feedback_on, route
from tests.privacy.rig import service_on
from tests.stores import STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES
sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)

MISREAD = sighting("a", plate="A8 123", color="blue", label="car")
OTHER = sighting("b", plate="AB 123", time_ms=9000, color="red", label="truck")


@pytest.fixture
def filled(store):
    store.put([MISREAD, OTHER], {"a": CROP, "b": CROP})


@each_store
def test_correction_moves_a_sighting_in_every_index_and_undo_moves_it_back(store, service, filled):
    def answers():
        [cell] = queries.congestion(store, Search(Area(51, -1, 52, 0)), 1, 1)
        red_trucks = Search(labels=frozenset({"truck"}), colors=frozenset({"red"}))
        partly = [id for key in store.plates_like(Pattern("A8*")) for id in route(store, key)]
        found = [one.id for one in queries.sightings(store, red_trucks)]
        return route(store, "AB123"), partly, queries.count(store).vehicles, cell.vehicles, found

    before = answers()
    reply = service.correct(plate="ab 123", color="Maroon", label="lorry", reason="an 8 for a B")
    assert (before, answers()) == ((["b"], ["a"], 2, 2, ["b"]), (["a", "b"], [], 1, 1, ["a", "b"]))
    assert (list(reply.sighting.corrected), reply.sighting.confidence) == (["plate", "color", "label"], 1)
    assert sighting_row(from_sighting(reply.sighting))["corrected"]
    assert [(one.before, one.after) for one in reply.entries] == [
        ("A8 123", "AB 123"),
        ("blue", "red"),
        ("car", "truck"),
    ]
    assert store.crop("a") == CROP
    for entry in reply.entries:
        service.undo(entry)
    assert (store.get("a"), answers()) == (MISREAD, before)
    assert [(one.standing, one.HasField("undone")) for one in service.history()] == [(False, True)] * 3


@each_store
def test_correction_outlasts_revisions_and_replays_and_undo_gives_the_latest_reading(store, service, filled):
    [entry] = service.correct(plate="XY 9").entries
    later = replace(MISREAD, revision=2, plate="A8 128", confidence=0.7, color="gray")
    store.put([later])
    store.put([MISREAD])
    assert (store.get("a").plate, store.get("a").color, uncorrected(store.get("a"))) == (
        "XY 9",
        "gray",
        later,
    )
    assert list(store.plates_like(Pattern("XY*"))) == ["XY9"]
    service.undo(entry)
    assert (store.get("a"), route(store, "XY9")) == (later, [])


@sqlite
def test_history_says_who_when_and_why_and_a_repeat_adds_nothing(store, service, filled):
    act_as("ann", purpose="case 12")
    first, again = (service.correct(plate="AB 123", reason="clear in the crop").entries[0] for _ in "12")
    act_as("bob")
    [second] = service.correct(plate="").entries
    assert (first, store.get("a").plate, store.get("a").confidence) == (again, None, None)
    assert (first.made.user, first.made.reason, first.made.purpose) == ("ann", "clear in the crop", "case 12")
    seen = [(one.before, one.after, one.standing, one.made.purpose) for one in service.history()]
    assert seen == [("A8 123", "AB 123", False, ""), ("AB 123", "", True, "")]
    assert [one.id for one in service.listed(user="ann")] == [first.id]
    assert not service.correct(color="blue").entries
    assert service.undo(second).sighting.plate == "AB 123"
    audited = [one.message() for one in AuditLog(store).newest_first()]
    assert (audited[0].user, audited[0].action) == ("bob", "undo feedback")
    assert (audited[-1].action, audited[-1].purpose) == ("correct", "case 12")
    assert "A8 123" in audited[-1].terms and "AB 123" in audited[-1].terms


@each_store
@pytest.mark.parametrize(
    ("dies_in", "mend"), [("announce", "sweep"), ("rewrite", "repeat"), ("rewrite", "read")]
)
def test_correction_that_was_cut_short_is_completed(
    store, service, filled, tmp_path, monkeypatch, dies_in, mend
):
    def killed(*_):
        raise UnavailableError("killed")

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(Ledgers if dies_in == "announce" else store, dies_in, killed)
        service.correct(plate="XY 9")
    assert route(store, "XY9") == []
    {
        "sweep": lambda: sweep(store, Config(data=tmp_path)),
        "repeat": lambda: service.correct(plate="XY 9"),
        "read": service.history,
    }[mend]()
    assert (route(store, "XY9"), route(store, "A8123"), len(service.history())) == (["a"], [], 1)


@each_store
@pytest.mark.parametrize("write", ["revision", "amendment", "correction"])
def test_write_that_read_before_a_correction_does_not_undo_it(
    store, service, filled, tmp_path, monkeypatch, write
):
    ledgers, waiting = Corrected.ledgers, [lambda: service.correct(plate="XY 9")]

    def overtaken(self, ids):
        found = ledgers(self, ids)
        while waiting:
            waiting.pop()()
        return found

    service.correct("b", color="green")
    monkeypatch.setattr(Corrected, "ledgers", overtaken)
    if write == "revision":
        store.put([replace(MISREAD, revision=2, color="red")])
    elif write == "amendment":
        service_on(store, tmp_path).Amend(AmendRequest(recording="r", shift_ms=5))
    else:
        service.correct(color="red")
    now = store.get("a")
    assert (now.plate, now.color, now.time_ms) == (
        "XY 9",
        *(("blue", 1005) if write == "amendment" else ("red", 1000)),
    )


@each_store
@pytest.mark.parametrize("write", ["amendment", "correction"])
def test_write_that_read_before_a_reprocessing_does_not_lose_the_sighting(
    store, service, filled, tmp_path, monkeypatch, write
):
    rewrite, again = store.rewrite, [replace(one, lineage="other") for one in (MISREAD, OTHER)]

    def overtaken(sightings):
        stale = list(sightings)
        store.put(again)
        rewrite(stale)

    monkeypatch.setattr(store, "rewrite", overtaken)
    if write == "amendment":
        service_on(store, tmp_path).Amend(AmendRequest(recording="r", shift_ms=5))
    else:
        service.correct(plate="XY 9")
    store.finish_run(["r"], "s", "other")
    now = store.get("a")
    assert now and (now.plate, now.time_ms) == (("A8 123", 1005) if write == "amendment" else ("XY 9", 1000))


@sqlite
def test_sweep_spares_the_corrections_of_a_recording_that_is_being_processed_afresh(
    store, service, filled, tmp_path
):
    for id in "ab":
        service.correct(id, plate="XY 9")
    store.finish_run(["r"], "", "")
    store.begin_run(["r"], MISREAD.stream, MISREAD.lineage)
    sweep(store, Config(data=tmp_path))
    store.put([MISREAD])
    store.finish_run(["r"], MISREAD.stream, MISREAD.lineage)
    sweep(store, Config(data=tmp_path))
    assert (route(store, "XY9"), Ledgers(store.shelves).get("b")) == (["a"], None)


@each_store
def test_people_correcting_at_once_are_all_recorded_and_the_last_stands(store, service, filled):
    def correct(number):
        act_as(f"user{number}")
        service.correct(plate=f"P{number + 2}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(correct, range(4)))
    entries = Ledgers(store.shelves).get("a").entries
    assert [one.before for one in entries] == ["A8 123", *(one.after for one in entries[:3])]
    assert [bool(route(store, one.after)) for one in entries] == [False, False, False, True]


@sqlite
@pytest.mark.parametrize(
    ("again", "holds"),
    [
        ({"plate": "A8 123", "last_seen_ms": 9000}, True),
        ({"plate": "XY 8"}, True),
        ({"plate": None}, True),
        ({"plate": "QQ 777"}, False),
        ({"plate": None, "last_seen_ms": 9000}, False),
    ],
)
def test_reprocessing_keeps_a_correction_only_for_the_same_vehicle(
    store, service, filled, tmp_path, again, holds
):
    service.correct(plate="XY 9")
    store.put([replace(MISREAD, lineage="other", **again)])
    store.finish_run(["r"], "s", "other")
    assert (route(store, "XY9") == ["a"], len(service.history())) == (holds, holds)
    sweep(store, Config(data=tmp_path))
    assert bool(Ledgers(store.shelves).get("a")) == holds


@each_store
def test_box_gives_a_new_view_that_a_later_crop_does_not_disturb(store, service, filled):
    def picture():
        return service.GetPicture(pb.GetPictureRequest(sighting_id="a"))

    [entry] = service.correct(box=RIGHT_HALF).entries
    assert (picture().jpeg, picture().box) == (CROP, RIGHT_HALF)
    store.put([replace(MISREAD, revision=2)], {"a": b"another crop"})
    cut = decoded(view(store, "a"))
    assert (cut.shape, cut[..., 2].mean() > 240, store.get("a").corrections) == ((60, 50, 3), True, ["box"])
    assert not picture().HasField("box")
    service.undo(entry)
    assert view(store, "a") == b"another crop"


@each_store
def test_last_verdict_on_a_pair_stands_from_either_side_and_changes_no_sighting(store, service, filled):
    verdicts = Ledgers(store.shelves).verdicts
    service.judge("b", "a", True)
    rejection = service.judge("a", "b", False)
    assert service.judge("b", "a", False).id == rejection.id
    assert (verdicts("a"), verdicts("b")) == ({"b": False}, {"a": False})
    assert [(one.other_id, one.after) for one in service.history("b")] == [("a", "same"), ("a", "different")]
    service.undo(rejection)
    assert (verdicts("b"), store.get("a"), store.get("b")) == ({"a": True}, MISREAD, OTHER)


@sqlite
def test_bad_feedback_is_refused_and_changes_nothing(store, service, filled):
    store.put([sighting("bare")])
    for fields, message in [
        ({}, "say what to correct"),
        ({"plate": "AB*"}, "one whole plate"),
        ({"plate": "--"}, "a letter or a digit"),
        ({"plate": "A" * 33}, "at most 32"),
        ({"plate": "A\u202eB"}, "invisible"),
        ({"plate": "OK 1", "color": "plaid"}, "not a colour"),
        ({"label": "person"}, "not a type of vehicle"),
        ({"color": "red", "reason": "x" * 201}, "at most 200"),
        ({"box": pb.PictureBox(x=0.6, width=0.5, height=1)}, "inside"),
        ({"box": pb.PictureBox(width=float("nan"), height=1)}, "inside"),
        ({"box": pb.PictureBox(width=0.01, height=1)}, "1x60 pixels"),
        ({"box": pb.PictureBox(width=1, height=1, frame_ms=5)}, "in view"),
        ({"box": pb.PictureBox(width=1, height=1, frame_ms=1000)}, "no video is kept"),
        ({"id": "bare", "box": RIGHT_HALF}, "no crop"),
        ({"id": "nobody", "color": "red"}, "no sighting"),
    ]:
        with pytest.raises(InputError, match=message):
            service.correct(**fields)
    with pytest.raises(InputError, match="two different"):
        service.judge("a", "a", True)
    with pytest.raises(InputError, match="say whether"):
        service.judge("a", "b", None)
    for id in ("", "a", "0" * 24 + "-1"):
        with pytest.raises(NotFoundError):
            service.undo(pb.FeedbackEntry(id=id))
    assert (store.get("a"), service.listed()) == (MISREAD, [])


def test_store_of_format_1_is_upgraded_when_it_is_opened(tmp_path):
    with open_store(Config(data=tmp_path)) as store:
        store.put([MISREAD])
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as db:
        drops = (f"ALTER TABLE sightings DROP COLUMN {name};" for name in ("corrected", "original"))
        db.executescript("".join(drops) + "PRAGMA user_version = 1")
    with open_store(Config(data=tmp_path), create=False) as store:
        assert store.get("a") == MISREAD
        assert feedback_on(store, tmp_path).correct(plate="XY 9").sighting.plate == "XY 9"
