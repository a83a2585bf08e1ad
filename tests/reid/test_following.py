"""The vectors follow the store, on each kind of store."""

from dataclasses import replace

import numpy as np
import pytest

from roadmesh.config import Config
from roadmesh.domain.times import now_ms
from roadmesh.feedback.service import FeedbackService
from roadmesh.privacy.rights import erase
from roadmesh.reid.follower import Follower
from roadmesh.reid.heads import BASE, Head, Heads
from roadmesh.store import journal, open_store
from roadmesh.store.appearances import Appearances
from roadmesh.v1.feedback_pb2 import CorrectRequest
from tests.reid.rig import Asker, crop, ids, locally, see
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES
on_sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)


def kept(store, *sighting_ids):
    return Appearances(store.shelves).get_many(sighting_ids)


@each_store
def test_new_revised_moved_and_removed_sightings_show_in_a_running_index(store, default_models, tmp_path):
    ask = Asker(store, default_models)
    see(store, "subject", 1)
    see(store, "revised", 2)
    names = ("moved", "retracted", "replaced", "erased")
    own = {id: see(store, id, 1, 2, recording=id, plate=id) for id in names}
    assert ids(ask("subject"))[-1] == "revised" and len(kept(store, *names)) == 4
    see(store, "revised", 1, revision=2)
    see(store, "new", 3)
    store.rewrite([replace(own["moved"], time_ms=9 * HOUR_MS, last_seen_ms=9 * HOUR_MS)])
    store.retract([replace(own["retracted"], revision=2)])
    store.finish_run(["replaced"], "s", "other settings")
    erase(store, Config(data=tmp_path), "ERASED", dry_run=False)
    assert list(kept(store, *names)) == ["moved"], "they are deleted with no service running"
    assert ids(ask("subject")) == ["revised", "moved", "new"]
    assert ids(ask("subject", period={"from_ms": HOUR_MS})) == ["moved"]
    assert len(ask.upkeep.ready().gallery) == 4


@on_sqlite
def test_restart_and_new_version_embed_nothing_again(store, default_models):
    for number in range(3):
        see(store, str(number), number)
    before = Asker(store, default_models)("0")
    ask, heads = Asker(store, default_models), Heads(store.shelves)
    assert ask("0") == before and ask.features.embedded == 1, "only the subject"
    rng, size = np.random.default_rng(0), ask.features.size
    head = Head(ask.features.identity, np.zeros(size, "f4"), rng.normal(size=(size, 8)).astype("f4"))
    heads.put("v1", head)
    assert heads.switch(BASE, "v1") and not heads.switch(BASE, "v2")
    after = ask("0")
    assert (after.model, ask.features.embedded) == ("v1", 2)
    vectors = head.vectors(ask.features.of_crops([crop(0), crop(1), crop(2)]))
    for one in after.candidates:
        assert one.similarity == pytest.approx(vectors[0] @ vectors[int(one.sighting.id)], abs=0.01)
    heads.put("foreign", replace(head, backbone="another"))
    heads.switch("v1", "foreign")
    assert ask("0") == before


@on_sqlite
def test_old_version_answers_while_the_new_one_is_built_and_no_write_meanwhile_is_lost(store, default_models):
    see(store, "a", 1)
    ask, answers = Asker(store, default_models), []
    ask.upkeep.ready()
    follower, heads = Follower(store.shelves, ask.features), Heads(store.shelves)
    follower.build()
    heads.put("v1", Head.untrained(ask.features.identity, ask.features.size))
    heads.switch(BASE, "v1")

    def meanwhile():
        answers.append(follower.latest().version)
        if len(answers) == 256:  # The last of the shelves has been read.
            see(store, "b", 2)
            ask.upkeep.ready()

    assert follower.needs_building()
    follower.build(stopped=meanwhile)
    assert set(answers) == {BASE}
    assert (follower.latest().version, len(follower.latest())) == ("v1", 2)


@on_sqlite
def test_sighting_that_is_erased_while_it_is_embedded_leaves_no_vector(store, default_models):
    see(store, "a", 1)
    ask = Asker(store, default_models)
    ask.features.meanwhile = lambda: store.remove(["a"])
    assert not len(ask.upkeep.ready().gallery) and ask.features.embedded == 1
    assert not kept(store, "a")


@on_sqlite
def test_retraction_that_is_out_of_date_loses_no_vector(store, default_models):
    one, ask = see(store, "a", 1, revision=3), Asker(store, default_models)
    ask.upkeep.ready()
    store.retract([replace(one, revision=2)])
    assert len(ask.upkeep.ready().gallery) == 1


@on_sqlite
def test_each_corrected_box_is_embedded(store, default_models):
    see(store, "a", 1)
    ask, feedback, seen = Asker(store, default_models), FeedbackService(store, Config()), set()
    for width in (None, 0.5, 0.7):
        if width:
            locally(feedback, "Correct", CorrectRequest(sighting_id="a", box={"width": width, "height": 1}))
        ask.upkeep.ready()
        seen.add(kept(store, "a")["a"].features)
    assert len(seen) == 3


@on_sqlite
def test_crop_that_cannot_be_read_holds_up_no_other(store, default_models):
    store.put([sighting("broken")], {"broken": b"no picture"})
    see(store, "a", 1)
    gallery, catching_up = Asker(store, default_models).upkeep.ready()
    assert len(gallery) == 1 and not catching_up


@pytest.mark.parametrize("settings", [{"retention_days": 1}, {"reid": {"keep_days": 1}}])
def test_vectors_expire_from_the_store_and_from_memory(tmp_path, default_models, monkeypatch, settings):
    with open_store(Config(data=tmp_path, **settings)) as store:
        see(store, "a", 1)
        ask = Asker(store, default_models, **settings)
        assert len(ask.upkeep.ready().gallery) == 1
        later_ns = (now_ms() + 25 * HOUR_MS) * 10**6
        monkeypatch.setattr("time.time", lambda: later_ns / 1e9)
        monkeypatch.setattr("time.time_ns", lambda: later_ns)
        assert not kept(store, "a") and not len(ask.upkeep.ready().gallery)


@on_sqlite
def test_note_from_a_writer_whose_clock_is_behind_is_not_missed(store, default_models, monkeypatch):
    ask = Asker(store, default_models)
    ask.upkeep.ready()
    with monkeypatch.context() as patch:
        patch.setattr(journal, "now_ms", lambda: now_ms() - 30_000)
        see(store, "a", 1)
    assert len(ask.upkeep.ready().gallery) == 1


@on_sqlite
def test_nothing_is_noted_until_it_is_used_and_switching_off_deletes_all(store, default_models):
    see(store, "a", 1)
    appearances = Appearances(store.shelves)
    assert not list(appearances.stale.between(now_ms() - HOUR_MS, now_ms() + 1))
    Asker(store, default_models).upkeep.ready()
    assert kept(store, "a")
    appearances.switch_off()
    assert not kept(store, "a")
    assert len(Asker(store, default_models).upkeep.ready().gallery) == 1


def test_no_vector_is_made_in_the_disks_reserve(tmp_path, default_models):
    with open_store(Config(data=tmp_path)) as store:
        see(store, "a", 1)
        answer = Asker(store, default_models, data=tmp_path, ingest={"reserve_mb": 1e9})("a")
        assert answer.catching_up and "no vector yet" in answer.summary and not kept(store, "a")
