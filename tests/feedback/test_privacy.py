import time
from dataclasses import replace

import pytest

from roadmesh.access.gate import Gate
from roadmesh.access.grants import Grant, Source
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError, NotFoundError
from roadmesh.feedback.book import Book
from roadmesh.privacy.retention import sweep
from roadmesh.store import open_store
from roadmesh.store.feedback import Ledgers
from roadmesh.v1 import feedback_pb2 as pb
from roadmesh.v1.privacy_pb2 import AmendRequest, ErasePlateRequest, ExportPlateRequest
from tests.feedback.rig import CROP, RIGHT_HALF, act_as, feedback_on, route
from tests.privacy.rig import holding, received, service_on
from tests.stores import STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES
sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)

ROWS = [sighting("a", plate="READ 77"), sighting("b", plate="ELSE 5", camera="yard", recording="other")]


@pytest.fixture
def filled(store):
    store.put(ROWS, {"a": CROP, "b": CROP})


def erase(store, folder, plate, **fields):
    return service_on(store, folder).ErasePlate(ErasePlateRequest(plate=plate, **fields))


@each_store
@pytest.mark.parametrize("plate", ["READ77", "SAYS88"])
def test_erasing_the_old_or_the_new_plate_takes_the_sighting_for_good(
    store, service, filled, tmp_path, plate
):
    service.correct(plate="SAYS 88", box=RIGHT_HALF)
    service.judge("a", "b", False)
    drawn = Ledgers(store.shelves).get("a").correction("box").drawn
    assert (erase(store, tmp_path, plate, dry_run=True).sightings, route(store, "SAYS88")) == (1, ["a"])
    assert erase(store, tmp_path, plate).sightings == 1
    store.put([replace(ROWS[0], revision=2)], {"a": CROP})
    assert (store.get("a"), store.crop("a"), Ledgers(store.shelves).picture("a", drawn)) == (None, None, None)
    assert ([one.sighting for one in Ledgers(store.shelves).stored()], service.history("b")) == (["b"], [])


@pytest.mark.parametrize(("plate", "left"), [("READ", []), ("MEANT", ["a"]), ("SAYS", [])])
def test_no_file_holds_an_erased_plate(tmp_path, plate, left):
    with open_store(Config(data=tmp_path)) as store:
        store.put([sighting(plate="READ")])
        service = feedback_on(store, tmp_path)
        service.correct(plate="MEANT")
        service.correct(plate="SAYS", reason="not MEANT after all")
        assert holding(tmp_path, plate.encode())
        erase(store, tmp_path, plate)
        assert (holding(tmp_path, plate.encode()), route(store, "SAYS")) == ([], left)


@sqlite
def test_correction_cannot_bring_back_an_erased_plate(store, service, filled, tmp_path, monkeypatch):
    erase(store, tmp_path, "GONE 1")
    with pytest.raises(DeniedError, match="erased"):
        service.correct(plate="gone-1")
    assert store.get("a") == ROWS[0]

    def overtaken(*args, correct=Book.correct):
        erase(store, tmp_path, "LATE 2")
        return correct(*args)

    monkeypatch.setattr(Book, "correct", overtaken)
    with pytest.raises(NotFoundError):
        service.correct(plate="LATE 2")
    store.put(ROWS)
    assert (store.get("a"), Ledgers(store.shelves).get("a")) == (None, None)


def test_camera_that_only_counts_takes_no_plate_box_or_verdict(tmp_path):
    with open_store(Config(data=tmp_path)) as store:
        store.put(ROWS, {"a": CROP})
        feedback_on(store, tmp_path).correct(plate="SAYS 88")
    settings = {"cameras": {"gate": {"count_only": True}}}
    with open_store(Config(data=tmp_path, **settings)) as store:
        store.put([replace(ROWS[0], revision=2)])
        service = feedback_on(store, tmp_path, **settings)
        for refused in ({"plate": "X1"}, {"box": RIGHT_HALF}):
            with pytest.raises(DeniedError, match="only counts"):
                service.correct(**refused)
        with pytest.raises(DeniedError, match="only counts"):
            service.judge("b", "a", True)
        service.correct(color="red")
        assert (store.get("a").plate, store.get("a").color) == (None, "red")
        assert [one.after for one in (*service.history(), *service.listed())] == ["red", "red"]


@each_store
def test_removing_a_recording_takes_its_feedback(store, service, filled, tmp_path):
    service.correct("b", plate="SAYS 88")
    service.judge("a", "b", True)
    service_on(store, tmp_path).Amend(AmendRequest(recording="other", remove=True))
    assert [(one.sighting, one.entries) for one in Ledgers(store.shelves).stored()] == [("a", ())]


def test_feedback_expires_with_its_sighting(tmp_path, monkeypatch):
    with open_store(config := Config(data=tmp_path)) as store:
        store.put(ROWS, {"a": CROP})
        service = feedback_on(store, tmp_path)
        service.correct(plate="SAYS 88", box=RIGHT_HALF)
        later_s = time.time() + 91 * 86_400
        monkeypatch.setattr(time, "time", lambda: later_s)
        monkeypatch.setattr(time, "time_ns", lambda: int(later_s * 1e9))
        assert service.listed() == []
        sweep(store, config)
        store.scrub()
        assert (list(Ledgers(store.shelves).stored()), holding(tmp_path, CROP[-100:])) == ([], [])


@sqlite
def test_disclosure_has_the_corrections_without_the_other_plate(store, service, filled, tmp_path):
    service.correct(plate="SAYS 88", reason="see ELSE 5")
    files = received(service_on(store, tmp_path).ExportPlate(ExportPlateRequest(plate="READ77")))
    assert b"a,plate,READ 77,(another plate)," in files["corrections.csv"]
    assert not any(b"SAYS" in text or b"ELSE" in text for text in files.values())


@sqlite
@pytest.mark.parametrize("private", [False, True])
def test_grants_decide_who_sees_corrects_and_undoes(store, service, filled, tmp_path, private):
    grant = Grant(owner="ann", users=("bob", "cy"), private=private)
    Gate(store, Config(data=tmp_path)).grants.change(Source("camera", "yard"), lambda _: grant)
    act_as("bob")
    [entry], verdict = service.correct("b", color="red").entries, service.judge("a", "b", True)
    act_as("eve", "developer")
    assert service.correct("a", color="green").sighting.color == "green"
    for refused in (
        lambda: service.correct("b", color="blue"),
        lambda: service.undo(entry),
        lambda: service.undo(verdict),
    ):
        with pytest.raises(NotFoundError if private else DeniedError):
            refused()
    images = [
        name for name in received(service.ExportTrainingSet(pb.ExportTrainingSetRequest())) if ".jpg" in name
    ]
    assert (len(service.listed()), len(service.history()), len(images)) == (
        (1, 1, 1) if private else (3, 2, 2)
    )
    act_as("cy")
    with pytest.raises(DeniedError):
        service.undo(entry)
    act_as("ann")
    assert not service.undo(entry).sighting.corrected
