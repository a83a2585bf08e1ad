"""Owners and grants: who may add to a source, and who sees it."""

from contextvars import Context

import pytest

from roadmesh.access.caller import Caller, caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError
from roadmesh.domain.times import now_ms
from roadmesh.query.service import QueryService
from roadmesh.store.search import Hidden, Search
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_CONSUMER
from roadmesh.v1.query_pb2_grpc import QueryServiceStub
from roadmesh.v1.records_pb2 import SegmentRecord
from tests.access.sites import HERE, Site, header, jpeg, plates, row, segment
from tests.rpc.servers import add_user, channel, serving, status
from tests.stores import STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES
DAY_MS = 86_400_000


def as_user(name, action, *args, **fields):
    context = Context()
    context.run(caller.set, Caller(name, ROLE_CONSUMER))
    return context.run(action, *args, **fields)


def cameras(connection):
    return [answer.camera.id for answer in connection.ListCameras()]


@each_store
def test_claim_holds_at_once_in_a_gate_that_has_read_the_grants_before(store):
    mine, theirs = Gate(store, Config()), Gate(store, Config())
    store.put([sighting("old", camera="gate", recording="town")])
    assert as_user("eve", theirs.hidden) == Hidden()
    as_user("bob", mine.claim, camera="yard", private=True)
    as_user("bob", mine.claim, camera="van", recording="case", private=True)
    private = Hidden(frozenset({"yard"}), frozenset({"case"}))
    assert as_user("eve", theirs.hidden) == private
    assert as_user("bob", theirs.narrow, Search(), counting=True).hidden == private
    assert as_user("bob", theirs.narrow, Search(camera="yard"), counting=True).hidden == Hidden()
    assert as_user("eve", theirs.narrow, Search(camera="yard"), counting=True).hidden == private
    for source in (
        {"camera": "yard"},
        {"camera": "van"},
        {"camera": "gate"},
        {"recording": "case"},
        {"recording": "town"},
    ):
        with pytest.raises(DeniedError):
            as_user("eve", theirs.claim, **source)


@each_store
def test_search_that_began_before_a_claim_does_not_send_what_was_stored_under_it(store):
    class Overtaken(QueryService):
        def Count(self, request, context):
            super().Count(request, context)
            as_user("bob", Gate(store, Config()).claim, recording=request.timezone, private=True)
            store.put([sighting(recording="UTC")] if request.timezone == "UTC" else [])
            return pb.CountResponse(vehicles=1)

    key = add_user(store, "eve", "consumer")
    with (
        serving(Overtaken(store, Config()), store=store) as server,
        channel(server, api_key=key) as connection,
    ):
        assert QueryServiceStub(connection).Count(pb.CountRequest(timezone="Asia/Tokyo")).vehicles
        with status("UNAVAILABLE", "ask again"):
            QueryServiceStub(connection).Count(pb.CountRequest(timezone="UTC"))


def test_nobody_takes_over_a_camera_however_it_came_to_exist(tmp_path):
    with Site(tmp_path, cameras={"configured": {}}) as site:
        site.ann.RegisterCamera(camera={"id": "registered"})
        site.ann.Import(rows=[row(camera="imported")])
        site.ann.RegisterCamera(camera={"id": "removed"})
        site.ann.RemoveCameras(ids=["removed"])
        site.bob.RegisterCamera(camera={"id": "bobs"})
        site.bob.RegisterCamera(camera={"id": "secret"}, private=True)
        site.bob.PushFrame(camera="pushed", jpeg=jpeg(), position=HERE)
        before = site.ann.ListCameras(), [page.grants for page in site.ann.ListGrants()]
        for name in ("configured", "registered", "imported", "removed", "bobs", "secret", "pushed"):
            for private in (False, True):
                for call, fields in [
                    (
                        site.dev.RegisterCamera,
                        {"camera": {"id": name, "name": "x"}, "update": True, "private": private},
                    ),
                    (site.dev.PushVideo, header(name, private=private)),
                    (site.dev.PushVideo, header(name, "r", private=private)),
                    (site.dev.PushFrame, {"camera": name, "jpeg": jpeg(), "position": HERE}),
                ]:
                    with status("PERMISSION_DENIED", "not yours"):
                        call(**fields)
        assert before == (site.ann.ListCameras(), [page.grants for page in site.ann.ListGrants()])
        for name in ("configured", "registered", "imported", "removed", "bobs", "secret", "pushed"):
            with status("PERMISSION_DENIED", "not yours"):
                site.dev.Import(rows=[row("FORGED", name)])
        assert plates(site.ann.Sightings()) == ["AB 123"]


def test_grantee_sees_and_pushes_but_only_the_owner_manages(site):
    site.bob.RegisterCamera(camera={"id": "yard", "position": HERE}, private=True)
    managing = [
        (site.eve.PauseCameras, {"ids": ["yard"]}),
        (site.eve.ResumeCameras, {"ids": ["yard"]}),
        (site.eve.RemoveCameras, {"ids": ["yard"]}),
    ]
    for call, fields in managing:
        with status("NOT_FOUND", "there is no camera 'yard'"):
            call(**fields)
    site.bob.SetGrants(camera="yard", add_users=["eve", "dev"])
    assert cameras(site.eve) == ["yard"]
    assert site.eve.ListGrants()[0].grants[0].users == ["eve"]
    assert site.eve.PushFrame(camera="yard", jpeg=jpeg()).stream
    managing += [(site.eve.RegisterCamera, {"camera": {"id": "yard"}, "update": True})]
    for call, fields in [*managing, (site.eve.SetGrants, {"camera": "yard", "private": False})]:
        with status("PERMISSION_DENIED"):
            call(**fields)
    with status("NOT_FOUND", "no user 'eev'"):
        site.bob.SetGrants(camera="yard", remove_users=["eev"])
    assert site.bob.PauseCameras(ids=["yard"]).cameras[0].paused


def test_new_user_with_an_old_name_inherits_nothing(site):
    site.bob.RegisterCamera(camera={"id": "yard"}, private=True)
    site.bob.SetGrants(camera="yard", add_users=["eve"])
    for name in ("bob", "eve"):
        site.ann.RemoveUser(name=name)
        assert cameras(site.with_key(add_user(site.store, name, "consumer"))) == []
    assert cameras(site.ann) == ["yard"]


def test_admin_is_told_when_a_name_has_been_taken_ahead_of_the_site(site):
    site.dev.Import(rows=[row(camera="gate")])
    with status("INVALID_ARGUMENT", "belongs to dev"):
        site.ann.RegisterCamera(camera={"id": "gate"})
    assert "belongs to dev" in site.ann.ImportCameras(cameras=[{"id": "gate"}]).rejected[0].reason
    site.ann.SetGrants(camera="gate", owner="")
    assert site.ann.RegisterCamera(camera={"id": "gate"}).camera.id == "gate"


def test_nobody_replaces_anothers_recording(site):
    site.bob.PushVideo(header("bobs", "r1"), {"segment": segment("r1")})
    assert [(one.name, one.owner) for one in site.bob.ListGrants()[0].grants if one.recording] == [
        ("a.mp4", "bob")
    ]
    with status("PERMISSION_DENIED", "somebody else"):
        site.eve.PushVideo(header("eves", "r1"))
    with status("INVALID_ARGUMENT", "one of the header's"):
        site.eve.PushVideo(header("eves", "r2"), {"segment": segment("r1")})
    stream = site.eve.PushVideo(header("eves"), {"segment": segment("r1")})[-1].stream
    [spooled] = site.parts.spool.read(0, 10**6, stream)
    assert SegmentRecord.FromString(spooled.value).origin.recording not in ("", "r1")
    site.ann.Import(rows=[row()], sha256="a")
    with status("PERMISSION_DENIED", "somebody else"):
        site.dev.Import(rows=[row("FORGED")], sha256="a", private=True)


def test_private_live_video_makes_a_new_camera_private_and_never_hides_an_old_one(site):
    site.ann.RegisterCamera(camera={"id": "gate"})
    with status("INVALID_ARGUMENT", "as private as its camera"):
        site.ann.PushVideo(header("gate", private=True))
    for _ in range(2):
        site.bob.PushVideo(header("van", private=True))
    assert (cameras(site.eve), cameras(site.bob)) == (["gate"], ["gate", "van"])


def test_camera_of_a_private_upload_is_not_listed_until_it_has_an_open_one(site):
    site.ann.PushVideo(header("van", "r1", private=True))
    assert cameras(site.eve) == [] and site.eve.ListGrants() == []
    site.ann.PushVideo(header("van", "r2"))
    assert cameras(site.eve) == ["van"]


def test_import_repeated_with_other_privacy_adds_nothing_and_is_never_opened_by_that(site):
    for sha256, order in [("a", (True, False)), ("b", (False, True))]:
        answers = [site.dev.Import(rows=[row(sha256)], sha256=sha256, private=private) for private in order]
        assert [answer.imported for answer in answers] == [1, 0]
    assert (plates(site.dev.Sightings()), plates(site.eve.Sightings())) == (["a", "b"], [])


def test_only_an_admin_has_the_server_connect_beyond_the_camera_networks(tmp_path):
    """No pipeline runs here, so nothing connects."""
    with Site(tmp_path, access={"camera_networks": "127.0.0.8/30"}) as site:
        for fields in [
            {"url": "rtsp://127.0.0.1:9/"},
            {"url": "rtsp://127.0.0.9@127.0.0.1:9/"},
            {"url": "rtsp://localhost:9/"},
            {"nmea_url": "tcp://127.0.0.1:9"},
            {"group": "mine"},
        ]:
            with status("PERMISSION_DENIED", "only an admin"):
                site.bob.RegisterCamera(camera={"id": "a", "position": HERE} | fields)
        assert site.ann.ListGrants() == []
        site.bob.RegisterCamera(camera={"id": "a", "position": HERE, "url": "rtsp://127.0.0.9:9/"})
        site.ann.RegisterCamera(camera={"id": "a", "url": "rtsp://127.0.0.1:9/"}, update=True)
        assert site.bob.RegisterCamera(camera={"id": "a", "name": "Yard"}, update=True).camera.url
        assert site.bob.ListCameras()[0].camera.url and not site.eve.ListCameras()[0].camera.url


def test_role_looks_back_only_so_far(tmp_path):
    with Site(tmp_path, access={"lookback_days": {"consumer": 2}}) as site:
        times = {"OLD": now_ms() - 3 * DAY_MS, "NEW": now_ms() - DAY_MS}
        recording = site.ann.Import(rows=[row(plate, time_ms=ms) for plate, ms in times.items()]).recording
        site.store.put(
            [sighting(plate, plate=plate, time_ms=ms) for plate, ms in times.items()],
            dict.fromkeys(times, b"j"),
        )
        assert set(plates(site.dev.Sightings())) == {"NEW", "OLD"}
        assert set(plates(site.bob.Sightings())) == {"NEW"}
        assert plates(site.bob.RecordingSightings(recordings=[recording])) == ["NEW"]
        assert plates(site.bob.Trajectory(plate="OLD", period={"to_ms": times["OLD"] + 1})) == []
        assert (site.bob.Count().vehicles, site.bob.GetCaller().lookback_days) == (1, 2)
        assert site.bob.GetCrop(sighting_id="NEW").jpeg
        with status("NOT_FOUND"):
            site.bob.GetCrop(sighting_id="OLD")
