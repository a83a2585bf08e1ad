"""PipelineService over gRPC, for users of each role."""

import pytest

from roadmesh.client import Client
from roadmesh.domain.errors import InputError
from roadmesh.mesh.placement import PIPELINE
from roadmesh.pipelines import publishing, subscribing
from roadmesh.pipelines.published import fetch
from roadmesh.v1.pipelines_pb2 import Subscription
from tests.access.sites import HERE, USERS, Site
from tests.pipelines.live.sites import PATIENT, START_MS, pipeline
from tests.rpc.servers import status
from tests.support import eventually

FOUND = pipeline("found")
TRACKED = pipeline("found", track="{inputs: [detect]}")


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path, USERS | {"other": "developer"}, ["control"]) as site:
        site.ann.RegisterCamera(camera={"id": "gate", "position": HERE})
        site.dev.PublishPipeline(yaml=FOUND)
        yield site


def states(connection):
    return [(one.owner, one.state, one.reason) for one in connection.ListSubscriptions().subscriptions]


def test_versions_are_kept_and_the_built_in_pipeline_is_listed_beside_them(site):
    assert site.dev.PublishPipeline(yaml=FOUND).pipeline.version == 1
    assert site.ann.PublishPipeline(yaml=f"description: Tracks.\n{TRACKED}").pipeline.version == 2
    listed = [(one.name, one.version, one.owner, one.built_in) for one in site.bob.ListPipelines().pipelines]
    assert listed == [("found", 2, "dev", False), ("vehicles", 1, "", True)]
    answer = site.bob.GetPipeline(name=" Found", version=1)
    assert (answer.pipeline.yaml, answer.pipeline.description) == (FOUND, "")
    assert [(node.name, node.is_result) for node in answer.pipeline.nodes] == [
        ("decode", False),
        ("detect", True),
    ]
    assert [one.published_by for one in answer.versions] == ["dev", "ann"]
    assert fetch(site.store.shelves, "found").description == "Tracks."
    assert "recognize" in fetch(site.store.shelves, "vehicles").yaml
    with status("NOT_FOUND", "its latest is 2"):
        site.bob.Subscribe(pipeline="found", cameras=["gate"], version=3)


def test_faulty_pipeline_is_refused_with_its_node_and_line(site):
    text = pipeline("found", track="{inputs: [detect], parameters: {sped: 1}}")
    assert [(one.node, one.line) for one in site.dev.CheckPipeline(yaml=text).faults] == [("track", 5)]
    with status("INVALID_ARGUMENT", "line 5, node track"):
        site.dev.PublishPipeline(yaml=text)
    assert site.bob.GetPipeline(name="found").pipeline.version == 1


def test_only_its_owner_changes_a_pipeline_and_nobody_the_built_in_one(site):
    with status("PERMISSION_DENIED", "somebody else"):
        site.other.PublishPipeline(yaml=TRACKED)
    with status("PERMISSION_DENIED", "only the owner"):
        site.other.WithdrawPipeline(name="found")
    with status("INVALID_ARGUMENT", "built-in"):
        site.ann.PublishPipeline(yaml=pipeline("vehicles"))
    with status("INVALID_ARGUMENT", "built-in"):
        site.ann.WithdrawPipeline(name="vehicles")


def test_withdrawing_suspends_subscriptions_until_it_is_published_again(site):
    site.bob.Subscribe(pipeline="found", cameras=["gate"])
    site.dev.WithdrawPipeline(name="found")
    assert states(site.bob) == [("bob", Subscription.STATE_SUSPENDED, "its pipeline has been withdrawn")]
    assert [one.name for one in site.bob.ListPipelines().pipelines] == ["vehicles"]
    with status("NOT_FOUND", "withdrawn"):
        site.eve.Subscribe(pipeline="found", cameras=["gate"])
    site.dev.PublishPipeline(yaml=FOUND)
    assert states(site.bob) == [("bob", Subscription.STATE_WAITING, "")]


def test_subscriptions_are_their_owners_and_a_private_camera_looks_like_none(site):
    site.eve.RegisterCamera(camera={"id": "yard", "position": HERE}, private=True)
    for camera in ("yard", "nowhere"):
        with status("NOT_FOUND", f"there is no camera {camera!r}"):
            site.bob.Subscribe(pipeline="found", cameras=["gate", camera])
    site.eve.Subscribe(pipeline="found", cameras=["yard", "gate"])
    assert states(site.bob) == []
    with status("PERMISSION_DENIED"):
        site.bob.Unsubscribe(pipeline="found", cameras=["gate"], owner="eve")
    with status("NOT_FOUND", "has not subscribed"):
        site.bob.RetrySubscription(pipeline="found", cameras=["gate"])
    site.ann.Unsubscribe(pipeline="found", cameras=["gate"], owner="eve")
    assert [one.camera for one in site.ann.ListSubscriptions().subscriptions] == ["yard"]
    site.bob.ReadResults(pipeline="found")
    entries = [(entry.user, entry.action) for page in site.ann.ReadAudit() for entry in page.entries]
    expected = {
        ("dev", "publish_pipeline"),
        ("eve", "subscribe"),
        ("ann", "unsubscribe"),
        ("bob", "read_results"),
    }
    assert expected <= set(entries)
    site.ann.RemoveUser(name="eve")
    site.ann.RemoveUser(name="dev")
    assert states(site.ann) == []
    assert site.bob.GetPipeline(name="found").pipeline.owner == ""


@pytest.mark.parametrize(
    ("module", "limit", "call", "fields"),
    [
        (publishing, "USER_PIPELINES", "PublishPipeline", {"yaml": pipeline("more")}),
        (publishing, "SITE_PIPELINES", "PublishPipeline", {"yaml": pipeline("more")}),
        (publishing, "MAX_VERSIONS", "PublishPipeline", {"yaml": TRACKED}),
        (subscribing, "USER_SUBSCRIPTIONS", "Subscribe", {"pipeline": "vehicles", "cameras": ["gate"]}),
        (subscribing, "SITE_SUBSCRIPTIONS", "Subscribe", {"pipeline": "vehicles", "cameras": ["gate"]}),
        (subscribing, "CAMERA_PIPELINES", "Subscribe", {"pipeline": "vehicles", "cameras": ["gate"]}),
    ],
)
def test_quota_refuses_one_more_and_not_a_repeat(site, monkeypatch, module, limit, call, fields):
    monkeypatch.setattr(module, limit, 1)
    for _ in range(2):
        site.dev.PublishPipeline(yaml=FOUND)
        site.dev.Subscribe(pipeline="found", cameras=["gate"])
    with status("INVALID_ARGUMENT", " 1 "):
        getattr(site.dev, call)(**fields)


def test_results_go_only_to_those_who_may_see_their_source_also_while_following(tmp_path, segments):
    services = [*PIPELINE, "worker", "control"]
    with Site(tmp_path, services=services, works=True, count_only=True, ingest=PATIENT) as site:
        site.dev.PublishPipeline(yaml=FOUND)
        site.ann.RegisterCamera(camera={"id": "gate", "position": HERE})
        site.eve.RegisterCamera(camera={"id": "yard", "position": HERE}, private=True)
        site.eve.SetGrants(camera="yard", add_users=["bob"])
        for user in (site.bob, site.eve):
            user.Subscribe(pipeline="found", cameras=["gate", "yard"])
        pages = site.bob.open("ReadResults", [{"pipeline": "found", "follow": True}])
        assert not next(pages).results
        followed = (one for page in pages for one in page.results)

        def read(user, **fields):
            return [one for page in user.ReadResults(pipeline="found", **fields) for one in page.results]

        feeds = {camera: site.parts.spool.live(camera) for camera in ("yard", "gate")}
        for segment in segments[:12]:
            feeds["yard"].add(segment)
        assert next(followed).camera == "yard"
        site.eve.SetGrants(camera="yard", remove_users=["bob"])
        for segment in segments[12:]:
            feeds["yard"].add(segment)
        eventually(lambda: any(one.time_ms > START_MS + 9000 for one in read(site.eve)))
        for segment in segments:
            feeds["gate"].add(segment)
        while (one := next(followed)).camera == "yard":
            assert one.time_ms < segments[12].time_ms
        pages.cancel()
        assert ("bob", Subscription.STATE_SUSPENDED, "its owner may no longer see the camera") in states(
            site.bob
        )

        eventually(lambda: len(read(site.eve, camera="gate")) == len(read(site.eve, camera="yard")))
        assert read(site.bob) == read(site.dev) == read(site.eve, camera="gate")
        both = read(site.eve)
        assert [one.time_ms for one in both] == sorted(one.time_ms for one in both)
        assert [one.time_ms for one in read(site.eve, last=6)] == [one.time_ms for one in both[-6:]]
        period = {"from_ms": START_MS + 2000, "to_ms": START_MS + 3000}
        assert read(site.eve, period=period) == [one for one in both if 2000 <= one.time_ms - START_MS < 3000]
        with (
            Client(site.address, api_key=site.keys["bob"]) as client,
            pytest.raises(InputError, match="10,000"),
        ):
            next(client.pipelines.results("found", last=10_001))
