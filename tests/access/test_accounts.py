import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import Queue

import grpc
import pytest

from roadmesh.access import accounts, passwords, users
from roadmesh.access.service import AccessService
from roadmesh.config import Config
from roadmesh.v1 import access_pb2 as pb
from roadmesh.v1.access_pb2_grpc import AccessServiceStub
from tests.access.sites import HERE, PASSWORD, Site, entries, header, jpeg, segment
from tests.rpc.servers import KEY, add_user, channel, closed_port, serving, status
from tests.stores import STORE_FIXTURES, each_store
from tests.support import eventually

pytest_plugins = STORE_FIXTURES


def failure(call, **fields):
    try:
        call(**fields)
    except grpc.RpcError as error:
        return error.code().name, error.details()
    return None


def test_open_site_closes_with_its_first_user_who_must_be_able_to_run_it(tmp_path):
    with Site(tmp_path, users={}) as site:
        anybody = site.with_key("")
        assert anybody.GetCaller().open
        for fields in ({"role": "ROLE_CONSUMER", "password": PASSWORD}, {"role": "ROLE_ADMIN"}):
            with status("INVALID_ARGUMENT", "an admin with a password"):
                anybody.SetUser(name="ann", create=True, **fields)
        anybody.SetUser(name="ann", create=True, role="ROLE_ADMIN", password=PASSWORD)
        with status("UNAUTHENTICATED"):
            anybody.GetCaller()
        ann = site.with_key(anybody.LogIn(user="ann", password=PASSWORD).key)
        assert (ann.GetCaller().user.name, ann.GetCaller().open) == ("ann", False)
        ann.LogOut()
        with status("UNAUTHENTICATED"):
            ann.GetCaller()


def test_no_secret_is_stored_or_audited(site):
    site.ann.SetUser(name="bob", password=PASSWORD)
    session = site.bob.LogIn(user="bob", password=PASSWORD).key
    assert failure(site.bob.LogIn, user=PASSWORD, password="bob")
    assert failure(site.bob.RevokeKey, id=session)
    site.ann.RegisterCamera(camera={"id": "gate", "url": "rtsp://a:hunter2@127.0.0.1:9/", "position": HERE})
    with closing(sqlite3.connect(site.config.data / "site.sqlite")) as db:
        stored = str(db.execute("SELECT * FROM shelves").fetchall())
    assert "$argon2id$" in stored and "rtsp://***@127.0.0.1:9/" in stored
    assert [
        secret for secret in (PASSWORD, session, "hunter2", *site.keys.values()) if secret in stored
    ] == []
    assert [(one.user, one.action) for one in entries(site.ann)[-4:]] == [
        ("ann", "set_user"),
        ("bob", "log_in"),
        ("(unknown)", "log_in refused"),
        ("ann", "register_camera"),
    ]


def test_unknown_user_and_wrong_password_are_answered_and_throttled_alike(site, monkeypatch):
    monkeypatch.setattr(passwords, "FREE_GUESSES", 2)
    monkeypatch.setattr(passwords, "_FIRST_WAIT_S", 600)
    site.ann.SetUser(name="bob", password=PASSWORD)
    log_in = site.with_key("").LogIn
    answers = {failure(log_in, user=user, password="") for user in ("bob", "nobody", "eve") for _ in range(2)}
    assert answers == {("UNAUTHENTICATED", "the user or the password is wrong")}
    for user in ("bob", "nobody"):
        with status("RESOURCE_EXHAUSTED", "try again in"):
            log_in(user=user, password=PASSWORD)
    monkeypatch.setattr(passwords, "_FIRST_WAIT_S", 0)
    assert log_in(user="bob", password=PASSWORD).key


def test_log_ins_that_never_finish_do_not_keep_out_those_with_keys(site):
    done = threading.Event()
    calls = [site.with_key("").open("LogIn", iter(done.wait, True)) for _ in range(17)]
    try:
        assert eventually(lambda: [call.code().name for call in calls if call.done()]) == ["UNAVAILABLE"]
        assert site.bob.GetCaller().user.name == "bob"
    finally:
        done.set()


def test_own_password_needs_the_current_one_and_ends_other_log_ins(site):
    site.ann.SetUser(name="bob", password=PASSWORD)
    here, there = (site.with_key(site.bob.LogIn(user="bob", password=PASSWORD).key) for _ in range(2))
    with status("PERMISSION_DENIED", "current password"):
        here.SetUser(name="bob", password="another one")
    with status("INVALID_ARGUMENT", "10 to 256"):
        here.SetUser(name="bob", password="short", current_password=PASSWORD)
    here.SetUser(name="bob", password="crème brûlée", current_password=PASSWORD)
    assert here.GetCaller() == site.bob.GetCaller()
    with status("UNAUTHENTICATED"):
        there.GetCaller()
    assert here.LogIn(user="bob", password="cre\u0300me bru\u0302le\u0301e").key
    site.ann.SetUser(name="bob", password="")
    with status("UNAUTHENTICATED"):
        here.GetCaller()


def test_others_cannot_raise_their_role_or_touch_anothers_account(site):
    [anns] = [key.id for key in site.ann.ListKeys().keys if key.user == "ann"]
    for call, fields in [
        (site.dev.SetUser, {"name": "dev", "role": "ROLE_ADMIN"}),
        (site.dev.SetUser, {"name": "dev", "password": PASSWORD}),
        (site.dev.SetUser, {"name": "ann", "password": PASSWORD}),
        (site.dev.SetUser, {"name": "new", "role": "ROLE_CONSUMER", "create": True}),
        (site.dev.CreateKey, {"user": "ann"}),
    ]:
        assert failure(call, **fields)[0] == "PERMISSION_DENIED"
    assert failure(site.dev.RevokeKey, id=anns)[0] == "NOT_FOUND"
    assert [key.user for key in site.dev.ListKeys().keys] == ["dev"]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"name": "key:operator", "role": 1}, "INVALID_ARGUMENT"),
        ({"name": "anonymous", "role": 1}, "INVALID_ARGUMENT"),
        ({"name": "new"}, "INVALID_ARGUMENT"),
        ({"name": "new", "role": 9}, "INVALID_ARGUMENT"),
        ({"name": "bob", "role": 3}, "ALREADY_EXISTS"),
    ],
)
def test_bad_new_user_is_refused(site, fields, code):
    assert failure(site.ann.SetUser, create=True, **fields)[0] == code


def test_last_admin_goes_only_by_force(site):
    assert "last admin" in failure(site.ann.RemoveUser, name="ann")[1]
    assert "last admin" in failure(site.ann.SetUser, name="ann", role="ROLE_DEVELOPER")[1]
    assert "last admin" in failure(site.ann.SetUser, name="ann", disabled=True)[1]
    site.ann.RemoveUser(name="ann", force=True)
    assert failure(site.ann.GetCaller)[0] == failure(site.with_key("").GetCaller)[0] == "UNAUTHENTICATED"


def test_key_expires_and_cannot_make_one_that_outlives_it(site, monkeypatch):
    end_ms = accounts.now_ms() + 3_600_000
    made = site.with_key(site.bob.CreateKey(expires_ms=end_ms).secret).CreateKey()
    assert made.key.expires_ms == end_ms
    assert site.with_key(made.secret).GetCaller().user.name == "bob"
    monkeypatch.setattr(accounts, "now_ms", lambda: end_ms)
    assert failure(site.with_key(made.secret).GetCaller)[0] == "UNAUTHENTICATED"


def test_log_in_past_the_limit_ends_the_oldest_and_a_key_past_it_is_refused(site, monkeypatch):
    monkeypatch.setattr(users, "MAX_SESSIONS", 1)
    monkeypatch.setattr(users, "MAX_KEYS", 1)
    site.ann.SetUser(name="bob", password=PASSWORD)
    sessions = [site.with_key(site.bob.LogIn(user="bob", password=PASSWORD).key) for _ in range(2)]
    assert [failure(one.GetCaller) is None for one in (*sessions, site.bob)] == [False, True, True]
    assert "revoke one first" in failure(site.bob.CreateKey)[1]


@each_store
def test_change_made_elsewhere_holds_at_the_next_call_and_two_admins_cannot_remove_each_other(store):
    keys = {name: add_user(store, name, "admin") for name in ("ann", "amy")}
    with (
        serving(AccessService(store, Config()), store=store) as one,
        serving(AccessService(store, Config()), store=store) as other,
        channel(one, api_key=keys["ann"]) as anns,
        channel(other, api_key=keys["amy"]) as amys,
        ThreadPoolExecutor() as pool,
    ):
        ann, amy = AccessServiceStub(anns), AccessServiceStub(amys)
        ann.SetUser(pb.SetUserRequest(name="amy", disabled=True))
        with status("UNAUTHENTICATED"):
            amy.GetCaller(pb.GetCallerRequest())
        ann.SetUser(pb.SetUserRequest(name="amy", disabled=False))
        both = [(ann, "amy"), (amy, "ann")]
        calls = [pool.submit(stub.RemoveUser, pb.RemoveUserRequest(name=name)) for stub, name in both]
        assert sorted(call.exception() is None for call in calls) == [False, True]


@pytest.mark.parametrize("ended", ["key", "grant"])
def test_open_push_ends_when_its_key_or_its_grant_does(site, ended):
    site.ann.RegisterCamera(camera={"id": "gate"})
    site.ann.SetGrants(camera="gate", add_users=["bob"])
    requests = Queue()
    requests.put(header("gate"))
    answers = site.bob.open("PushVideo", iter(requests.get, None))
    next(answers)
    if ended == "key":
        site.ann.RevokeKey(id=site.bob.ListKeys().keys[0].id)
    else:
        site.ann.SetGrants(camera="gate", remove_users=["bob"])
    with status("UNAUTHENTICATED" if ended == "key" else "PERMISSION_DENIED"):
        eventually(lambda: requests.put({"segment": segment("r")}) or not next(answers))
    requests.put(None)


def test_outage_stops_searches_and_strangers_but_not_known_cameras_or_the_models(site):
    frame = {"camera": "van", "jpeg": jpeg(), "position": HERE}
    for _ in range(2):
        site.bob.PushFrame(**frame)
    eventually(lambda: not failure(site.dev.GetStatus))
    with site.outage():
        assert failure(site.ann.Count)[0] == failure(site.ann.ListUsers)[0] == "UNAVAILABLE"
        assert site.bob.PushFrame(**frame).stream
        assert site.bob.PushVideo(header("van"), {"segment": segment("r")})[-1].stream
        assert site.ann.PushVideo(header("new", "r"), {"segment": segment("r")})[-1].stream
        assert failure(site.dev.Detect)[0] == "FAILED_PRECONDITION"
        assert failure(site.with_key("").PushFrame, **frame)[0] == "UNAUTHENTICATED"
        assert failure(site.with_key(KEY).PushFrame, **frame)[0] == "UNAUTHENTICATED"
        assert failure(site.eve.PushFrame, **frame)[0] == "UNAVAILABLE"
        assert failure(site.ann.PushVideo, **header("new", "secret", private=True))[0] == "UNAVAILABLE"
    assert site.ann.Count().vehicles == 0


@pytest.mark.parametrize("keys", [{}, {"a": KEY}])
def test_ingest_that_never_reached_the_store_is_healthy_and_admits_only_configured_keys(tmp_path, keys):
    with (
        closed_port() as address,
        Site(tmp_path, {}, ["ingest"], cassandra={"servers": address}, serve={"api_keys": keys}) as site,
    ):
        frame = {"camera": "van", "jpeg": jpeg(), "position": HERE}
        assert failure(site.with_key("").PushFrame, **frame)[0] == (
            "UNAUTHENTICATED" if keys else "UNAVAILABLE"
        )
        assert (failure(site.with_key(KEY).PushFrame, **frame) is None) == bool(keys)
        assert not site.parts.health.faults()


def test_only_an_admin_is_told_what_is_wrong(site):
    site.parts.health.fault("camera stakeout", "it is down")
    assert dict(site.ann.GetStatus().faults) == {"camera stakeout": "it is down"}
    assert site.bob.GetStatus().faults and "stakeout" not in str(site.bob.GetStatus())
