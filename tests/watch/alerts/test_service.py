from contextlib import suppress
from contextvars import Context

import grpc

from roadmesh.access.audit import AuditLog
from roadmesh.access.grants import Grant, GrantBook, Source
from roadmesh.access.service import AccessService
from roadmesh.domain.times import now_ms
from roadmesh.rpc import seats
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.store import open_store
from roadmesh.store.alerts.audiences import forget_user
from roadmesh.store.alerts.log import AlertLog
from roadmesh.v1 import alerts_pb2 as pb
from roadmesh.v1.access_pb2 import RemoveUserRequest
from roadmesh.watch.alerts import service
from roadmesh.watch.alerts.raiser import Raiser
from tests.rpc.servers import status
from tests.stores import sighting
from tests.support import eventually
from tests.watch.alerts.rig import Desk, alert, ids


def listed(stub, **fields):
    return [one for page in stub.ListAlerts(pb.ListAlertsRequest(**fields)) for one in page.alerts]


def subscribed(stub, **fields):
    call = stub.SubscribeAlerts(pb.SubscribeAlertsRequest(**fields))
    assert not next(call).alerts
    return call


def until(call, last):
    found = []
    while last not in ids(found):
        found += next(call).alerts
    return found


def make_private(desk, kind, id, **fields):
    GrantBook(desk.store).change(Source(kind, id), lambda _: Grant(private=True, **fields))


def test_a_list_is_filtered_and_paged(desk):
    desk.add(alert("old", time_ms=5000))
    desk.add(alert("hit", "XY 98", kind=pb.Alert.KIND_WATCHLIST, name="Stolen", hits=[{"plate": "XY 99"}]))
    desk.add(alert("pair", objects=[{"camera": "yard"}, {"camera": "gate"}]))
    for fields, expected in [
        ({}, ["pair", "hit", "old"]),
        ({"limit": 1, "before": listed(desk.bob)[0].cursor}, ["hit"]),
        ({"without_historical": True}, ["pair", "hit"]),
        ({"period": {"from_ms": 5000, "to_ms": 5001}}, ["old"]),
        ({"period": {"to_ms": 5000}}, []),
        ({"filter": {"kinds": ["KIND_WATCHLIST"]}}, ["hit"]),
        ({"filter": {"names": ["stolen"]}}, ["hit"]),
        ({"filter": {"cameras": ["yard"]}}, ["pair"]),
        ({"filter": {"verdicts": ["VERDICT_UNCONFIRMED"]}}, ["hit"]),
        ({"filter": {"plate": "xy-99"}}, ["hit"]),
        ({"filter": {"plate": "abi23"}}, ["old"]),
    ]:
        assert ids(listed(desk.bob, **fields)) == expected, fields


def test_a_subscriber_resumes_from_a_cursor_and_skips_the_historical(desk):
    desk.add(alert("before"))
    [page] = desk.bob.ListAlerts(pb.ListAlertsRequest())
    call = subscribed(desk.bob)
    desk.add(alert("old", time_ms=5000))
    with open_store(desk.config) as other:  # It rings no bell of the server's.
        Raiser(other, desk.config).add_all([(alert("a"), ()), (alert("b"), ())])
    first, second = until(call, "b")
    assert (first.id, second.id) == ("a", "b")
    assert ids(until(subscribed(desk.bob, cursor=first.cursor), "b")) == ["b"]
    assert ids(until(subscribed(desk.bob, cursor=page.cursor), "b")) == ["a", "b"]
    assert ids(until(subscribed(desk.bob, cursor="0", with_historical=True), "b")) == [
        "before",
        "old",
        "a",
        "b",
    ]


def test_a_caller_gets_only_alerts_for_them_from_sources_they_may_see(desk):
    make_private(desk, "camera", "yard", owner="bob")
    make_private(desk, "recording", "film", owner="ann", users=("eve",))
    raised = [
        alert("admins", audience={}),
        alert("bobs", audience={"owner": "bob"}),
        alert("shared", audience={"owner": "bob", "users": ["eve", "joe"]}),
        alert("yard", camera="yard"),
        alert("via-yard", objects=[{"camera": "gate"}, {"camera": "yard"}]),
        alert("film", recording="film"),
        alert("via-film", objects=[{"recording": "film"}]),
        alert("all"),
    ]
    for one in raised:
        desk.add(one, [b"jpeg"])
    for stub, expected in [
        (desk.ann, ids(raised)),
        (desk.bob, ["bobs", "shared", "yard", "via-yard", "all"]),
        (desk.eve, ["shared", "film", "via-film", "all"]),
    ]:
        assert ids(listed(stub))[::-1] == ids(until(subscribed(stub, cursor="0"), "all")) == expected
        for id in {*ids(raised), "none"} - {*expected}:
            with status("NOT_FOUND", "there is no alert"):
                stub.GetAlertCrop(pb.GetAlertCropRequest(id=id))
            with status("NOT_FOUND", "there is no alert"):
                stub.ReviewAlert(pb.ReviewAlertRequest(id=id, verdict="VERDICT_DISMISSED"))
    assert not any(one.verdict for one in listed(desk.ann))
    assert listed(desk.eve)[-1].audience.users == ["eve"]
    forget_user(AlertLog(desk.store), "bob")
    forget_user(AlertLog(desk.store), "eve")
    assert not {"bobs", "shared"} & {*ids(listed(desk.bob)), *ids(listed(desk.eve))}


def test_a_subscription_obeys_later_grants_and_ends_with_its_user(desk, monkeypatch):
    monkeypatch.setattr(service, "HEARTBEAT_S", 0.05)
    desk.store.put([sighting(camera="gate")])
    call = subscribed(desk.bob)
    desk.add(alert("open"))
    assert ids(until(call, "open")) == ["open"]
    make_private(desk, "camera", "gate", owner="eve")
    desk.add(alert("closed"))
    desk.add(alert("yard", camera="yard"))
    assert ids(until(call, "yard")) == ["yard"]
    local = Context()
    local.run(act_as_local_user)
    local.run(LocalStub(AccessService(desk.store, desk.config)).RemoveUser, RemoveUserRequest(name="bob"))
    with status("UNAUTHENTICATED"):
        list(call)


def test_purpose_lookback_and_audit_are_as_for_searches(tmp_path):
    with Desk(tmp_path, access={"purpose_required": True, "lookback_days": {"consumer": 1}}) as desk:
        desk.add(alert("old", time_ms=now_ms() - 2 * 86_400_000))
        desk.add(alert("new"), [b"jpeg"])
        for ask in (listed, subscribed, lambda stub: stub.GetAlertCrop(pb.GetAlertCropRequest(id="new"))):
            with status("PERMISSION_DENIED", "purpose"):
                ask(desk.bob)
        assert ids(listed(desk.stub("bob", "case 7"), filter={"plate": "ab123"})) == ["new"]
        entry = next(AuditLog(desk.store).newest_first())
        assert (entry.user, entry.action, entry.purpose.text) == ("bob", "list_alerts", "case 7")
        assert entry.plates.text == '["ab123"]'


def test_a_hit_is_unconfirmed_until_somebody_reviews_it(desk):
    desk.add(alert("hit", hits=[{"plate": "AB123"}]), [b"jpeg"])
    assert listed(desk.eve)[0].verdict == pb.Alert.VERDICT_UNCONFIRMED
    request = pb.ReviewAlertRequest(id="hit", verdict="VERDICT_CONFIRMED", note="Same dent")
    reviewed = desk.bob.ReviewAlert(request).alert
    entry = next(AuditLog(desk.store).newest_first())
    assert (entry.user, entry.action, entry.plates.text) == ("bob", "review_alert", '["AB123"]')
    desk.add(alert("hit", hits=[{"plate": "AB123"}]))
    assert listed(desk.eve) == [reviewed]
    assert (reviewed.verdict, reviewed.reviewed_by, reviewed.review_note) == (
        request.verdict,
        "bob",
        "Same dent",
    )


def test_a_crop_is_the_alerts_own_or_else_its_sightings(desk):
    desk.store.put([sighting("s")], {"s": b"stored"})
    desk.add(alert("a", objects=[{"sighting": "s"}, {"sighting": "s"}, {}]), [b"own", None])
    crops = [desk.bob.GetAlertCrop(pb.GetAlertCropRequest(id="a", index=index)).jpeg for index in (0, 1)]
    assert crops == [b"own", b"stored"]
    for index in (2, 3):
        with status("NOT_FOUND", "no such crop"):
            desk.bob.GetAlertCrop(pb.GetAlertCropRequest(id="a", index=index))


def test_subscribers_are_limited_and_free_their_seats(desk, monkeypatch):
    monkeypatch.setattr(seats, "MAX_FOR_ONE_CALLER", 2)
    monkeypatch.setattr(seats, "MAX_SUBSCRIBERS", 3)
    calls = [subscribed(desk.bob), subscribed(desk.bob), subscribed(desk.eve)]
    with status("UNAVAILABLE", "you have 2 subscriptions"):
        subscribed(desk.bob)
    with status("UNAVAILABLE", "the server has 3 subscribers"):
        subscribed(desk.ann)
    calls[0].cancel()

    def seated():
        with suppress(grpc.RpcError):
            return subscribed(desk.bob)

    calls[0] = eventually(seated)
    desk.add(alert("a"))
    assert [ids(until(call, "a")) for call in calls] == [["a"]] * 3


def test_bad_requests_are_refused_with_their_cause(desk):
    desk.add(alert("a"))
    for cursor in ("x", "-1", "٣", "1\n", "200", "9" * 5000):
        with status("INVALID_ARGUMENT", "is no cursor of this site"):
            subscribed(desk.bob, cursor=cursor)
    for filter, cause in [({"plate": "-"}, "no letter"), ({"names": ["n"] * 1001}, "may list 1,000")]:
        with status("INVALID_ARGUMENT", cause):
            listed(desk.bob, filter=filter)
    for fields, cause in [({}, "a verdict is one of"), ({"verdict": 2, "note": "n" * 501}, "at most 500")]:
        with status("INVALID_ARGUMENT", cause):
            desk.bob.ReviewAlert(pb.ReviewAlertRequest(id="a", **fields))
