"""WatchService on a real server, as its users."""

import json

import pytest

from roadmesh.access.grants import Grant, GrantBook, Source
from roadmesh.domain.times import now_ms
from roadmesh.store.standing import QueryBook
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.standing import admission, trying
from tests.access.sites import entries
from tests.rpc.servers import KEY, add_user
from tests.stores import sighting
from tests.support import eventually
from tests.watch.lists.filling import fill
from tests.watch.rig import Film, WatchSite, car
from tests.watch.standing.asking import CARS, ELSEWHERE, RED, add, alerts, raised, refusal, states

LISTED = "SELECT Object FROM Data_stream WHERE Object.plate IN WATCHLIST permits"


def make_private(site, kind, id, *users):
    grant = Grant(owner="ann", private=True, users=users)
    GrantBook(site.store).change(Source(kind, id), lambda _: grant)


def test_query_is_added_replaced_and_removed_while_a_stream_goes_on_and_each_is_audited(site):
    film = Film(site.config)
    bob = site.with_key(site.keys["bob"], "case 7")
    first = add(bob, "Mine", RED)
    film.show(car("a", color="red")).show(car("b")).play()
    second = bob.AddQuery(query={"name": "mine", "text": CARS}, replace=True).query
    film.show(car("c")).play()
    assert (first.id != second.id, second.purpose, list(states(bob))) == (True, "case 7", ["mine"])
    bob.RemoveQuery(name="MINE")
    film.show(car("d", color="red")).end()
    assert (raised(site), states(bob)) == ([("Mine", "a"), ("mine", "c")], {})
    logged = [entry for entry in entries(site.ann) if entry.user == "bob"]
    assert [entry.action for entry in logged] == ["add_query", "add_query", "remove_query"]
    assert json.loads(logged[0].terms)["query"]["text"] == RED


def test_query_is_listed_for_its_audience_and_changed_only_by_its_owner_or_an_admin(site):
    add(site.bob, "own", RED)
    add(site.bob, "shared", CARS, audience={"users": ["eve", "dev"]})
    assert [(one.name, one.audience.users) for one in site.eve.ListQueries().queries] == [("shared", ["eve"])]
    network = site.eve.ExplainQueries().network
    assert "shared:" in network and '"red"' not in network
    assert refusal(site.eve.RemoveQuery, name="own").startswith("NOT_FOUND")
    assert refusal(site.eve.RemoveQuery, name="shared").startswith("PERMISSION_DENIED")
    theft = {"query": {"name": "own", "text": CARS}, "replace": True}
    assert "somebody else has a query" in refusal(site.eve.AddQuery, **theft)
    site.ann.RemoveQuery(name="own")
    assert list(states(site.bob)) == ["shared"]


def test_bad_query_is_refused_with_its_cause_and_changes_nothing(site):
    add(site.bob, "taken", RED)
    fill(site.store, "permits", ["XY1"], user="eve")
    for fields, cause in [
        ({"name": " "}, "1 to 64 printable"),
        ({"name": "a\x1b[0m"}, "1 to 64 printable"),
        ({"name": "TAKEN"}, "named 'taken' already"),
        ({"text": "SELECT Object FROM Data_stream WHERE"}, "column"),
        ({"text": RED.replace("red", "rde")}, "cameras give no color"),
        ({"text": LISTED}, "no watchlist named 'permits'"),
        ({"expires_ms": now_ms() - 1}, "in the future"),
        ({"expires_ms": 2**62}, "in the future"),
        ({"audience": {"users": ["nobody"]}}, "no user 'nobody'"),
        ({"audience": {"owner": "ann"}}, "whoever adds it"),
    ]:
        assert cause in refusal(site.bob.AddQuery, query={"name": "new", "text": CARS} | fields)
    assert [(one.name, one.text) for one in site.ann.ListQueries().queries] == [("taken", RED)]


def test_user_and_site_have_room_for_so_many_queries_and_a_full_one_can_still_replace(site, monkeypatch):
    monkeypatch.setattr(admission, "USER_QUERIES", 1)
    monkeypatch.setattr(admission, "SITE_QUERIES", 3)
    add(site.bob, "one", RED)
    assert "a user may have 1 " in refusal(add, site.bob, "two", RED)
    add(site.ann, "two", RED)
    add(site.ann, "three", RED)
    assert "a site may have 3 " in refusal(add, site.eve, "four", RED)
    assert site.bob.AddQuery(query={"name": "one", "text": CARS}, replace=True).query.text == CARS


def test_query_sees_only_the_cameras_and_files_that_its_owner_may(site):
    for user in ("bob", "eve"):
        add(getattr(site, user), user, CARS)
        add(getattr(site, user), f"{user} sighted", "SELECT Object FROM Sightings")
    upload = Film(site.config, file="case.mp4")
    make_private(site, "camera", "yard", "eve")
    make_private(site, "recording", upload.recording, "bob")
    Film(site.config, "yard").show(car("y")).leave("y").end()
    upload.show(car("u")).leave("u").end()
    assert sorted(raised(site)) == [("bob", "u"), ("bob sighted", "u"), ("eve", "y"), ("eve sighted", "y")]


def test_query_rests_while_its_owner_is_disabled_and_never_passes_to_a_namesake(site):
    add(site.bob, "cars", CARS)
    film = Film(site.config)
    site.ann.SetUser(name="bob", disabled=True)
    film.show(car("a")).play()
    assert states(site.ann) == {"cars": ("suspended", "its owner has been removed or disabled")}
    assert [alert.kind for alert in eventually(lambda: alerts(site))] == [Alert.KIND_FAULT]
    site.ann.SetUser(name="bob", disabled=False)
    film.show(car("b")).play()
    site.ann.RemoveUser(name="bob")
    namesake = site.with_key(add_user(site.store, "bob", "consumer"))
    film.show(car("c")).end()
    assert (raised(site), states(namesake)) == ([("cars",), ("cars", "b")], {})


def test_query_of_a_configured_key_stops_with_that_key(tmp_path):
    with WatchSite(tmp_path, serve={"api_keys": {"old": KEY}}) as site:
        add(site.with_key(KEY), "cars", CARS)
        assert states(site.ann)["cars"][0] == "active"
    with WatchSite(tmp_path, users={}, serve={"api_keys": {"new": KEY}}) as site:
        assert states(site.with_key(KEY))["cars"][0] == "suspended"


def test_query_stops_when_it_expires_or_its_watchlist_is_withdrawn(site):
    fill(site.store, "permits", ["XY1"], alerts=Watchlist.ALERTS_NONE, audience={"everyone": True})
    add(site.bob, "unlisted", LISTED.replace("IN W", "NOT IN W"))
    add(site.bob, "brief", CARS, expires_ms=now_ms() + 3_600_000)

    def expire(stored):
        stored.expires_ms = now_ms()
        return stored

    QueryBook(site.store.shelves).change("brief", expire)
    site.ann.SetWatchlist(watchlist={"name": "permits", "audience": {"owner": "ann"}})
    Film(site.config).show(car("a", plate="AB123CD")).end()
    found = states(site.bob)
    assert found["brief"] == ("finished", "it has expired")
    assert found["unlisted"][0] == "suspended" and "'permits'" in found["unlisted"][1]
    assert not any(alert.objects for alert in alerts(site))


def test_try_on_history_gives_what_the_caller_may_see_and_raises_nothing(site):
    site.store.put([sighting(id=camera, track=camera, camera=camera) for camera in ("gate", "yard")])
    make_private(site, "camera", "yard")
    for user, cameras in {"ann": {"gate", "yard"}, "bob": {"gate"}}.items():
        answers = getattr(site, user).TryQuery(text="SELECT Object FROM Sightings")
        assert {match.camera for answer in answers for match in answer.matches} == cameras
    assert alerts(site) == [] and entries(site.ann)[-1].action == "try_query"


@pytest.mark.parametrize("source", ["Data_stream", "Sightings"])
def test_live_try_gives_what_comes_next_up_to_its_limit_and_raises_nothing(site, source):
    make_private(site, "camera", "yard")
    film = Film(site.config).show(car("before", color="red")).leave("before").publish()
    text = f"{RED.replace('Data_stream', source)} LIMIT 2"
    answers = site.bob.open("TryQuery", [{"text": text, "live": True}])
    assert not next(answers).matches
    Film(site.config, "yard").show(car("hidden", color="red", plate="YY1")).publish()
    for id in "abc":
        film.show(car(id, color="red", plate=f"{id}123"), car("blue", ELSEWHERE, color="blue")).leave(id)
    film.end()
    rest = list(answers)
    assert [(m.camera, m.objects[0].id) for answer in rest for m in answer.matches] == [
        ("gate", "a"),
        ("gate", "b"),
    ]
    assert "LIMIT of 2" in rest[-1].summary and alerts(site) == []


def test_user_has_only_so_many_live_tries_and_a_cancelled_one_makes_room(site):
    def begin():
        next(answers := site.bob.open("TryQuery", [{"text": RED, "live": True}]))
        return answers

    def has_room():
        answers = site.bob.open("TryQuery", [{"text": RED, "live": True}])
        return answers.initial_metadata() is not None and answers.is_active() and answers.cancel()

    tries = [begin() for _ in range(trying.USER_TRIES)]
    assert "live tries" in refusal(begin)
    for answers in tries:
        answers.cancel()
    eventually(has_room)
