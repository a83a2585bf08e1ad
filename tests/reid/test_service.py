"""On real servers: grants, audit, replicas, and what a server that is not asked does."""

import grpc
import pytest

from roadmesh.inference.models import Models
from roadmesh.reid import upkeep
from roadmesh.store.appearances import Appearances
from tests.access.sites import Site, entries, plates
from tests.reid.rig import crop, ids, see
from tests.support import eventually


@pytest.fixture(autouse=True)
def _one_model(monkeypatch, default_models):
    model = default_models.appearance
    monkeypatch.setattr(Models, "appearance", model)
    monkeypatch.setattr(upkeep, "_WAIT_S", 40)


def test_search_is_audited_and_narrowed_like_any_other(tmp_path):
    access = {"purpose_required": True}
    with Site(tmp_path, services=["reid", "query", "control"], access=access) as site:
        for id in ("subject", "open", "secret"):
            see(site.store, id, 1, plate="AB 123" if id == "subject" else None)
        see(site.store, "far", 1, camera="camera-secret", lat=10)
        site.ann.SetGrants(camera="camera-secret", owner="bob", private=True)
        bob, eve = (site.with_key(site.keys[name], "case 7") for name in ("bob", "eve"))
        with pytest.raises(grpc.RpcError, match="purpose"):
            site.eve.Similar(sighting_id="subject")
        assert not Appearances(site.store.shelves).are_on(), "nothing is made before the first search"
        his, hers = bob.Similar(sighting_id="subject"), eve.Similar(sighting_id="subject")
        assert (set(ids(his)), his.dropped_too_far) == ({"open", "secret"}, 1)
        assert (ids(hers), hers.dropped_too_far) == (["open"], 0)
        assert not ids(eve.Similar(sighting_id="subject", camera="camera-secret"))
        with pytest.raises(grpc.RpcError, match="no such sighting"):
            eve.Similar(sighting_id="secret")
        assert ids(eve.Similar(vehicle={"crop": crop(1), "plate": "AB123"})) == ["subject", "open"]
        assert plates(eve.Trajectory(plate="AB123")) == ["AB 123"], "candidates are in no trajectory"
        last = [one for one in entries(site.ann) if one.action == "similar"][-1]
        assert (last.user, last.purpose) == ("eve", "case 7")
        assert "AB123" in last.terms and "crop" not in last.terms


def test_replicas_share_the_vectors_and_one_goes_on_when_the_other_stops(cassandra, tmp_path):
    settings = {"services": ["reid"], "cassandra": cassandra, "reid": {"enabled": True}}
    with Site(tmp_path, users={"bob": "consumer"}, **settings) as first:
        see(first.store, "subject", 1)
        eventually(lambda: Appearances(first.store.shelves).get_many(["subject"]))
        second = Site(tmp_path, users={"eve": "consumer"}, **settings).__enter__()
        see(first.store, "a", 1, 1)
        on_second = second.eve.Similar(sighting_id="subject")
    try:
        assert ids(on_second) == ["a"]
        see(second.store, "b", 2)
        assert ids(second.eve.Similar(sighting_id="subject")) == ["a", "b"]
    finally:
        second.__exit__()
