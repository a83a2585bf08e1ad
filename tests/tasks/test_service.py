"""Tasks on one real server with a worker."""

import csv
import io
import json
import time
from contextvars import Context

import pytest

from roadmesh.access.caller import Caller, caller, role_named
from roadmesh.access.gate import Gate
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.store.tasks import TaskShelves
from roadmesh.tasks.footage import Library
from roadmesh.tasks.job import Job
from tests.access.sites import Site, entries
from tests.rpc.servers import add_user
from tests.support import eventually
from tests.tasks.sites import (
    CANCELLED,
    CLIP_S,
    FAILED,
    FRAMES,
    QUEUED,
    RUNNING,
    START_MS,
    User,
    pipeline,
    work,
)

USERS = {"ann": "admin", "dev": "developer", "kim": "developer", "bob": "consumer"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = {
        "tasks": {"slots": 1, "turn_s": 1},
        "video": {"piece_s": 1},
        "access": {"lookback_days": {"consumer": 1}},
    }
    with Site(tmp_path_factory.mktemp("site"), USERS, ["control", "worker"], works=True, **settings) as site:
        yield site


@pytest.fixture(scope="module")
def users(site):
    return {name: User(site.address, key) for name, key in site.keys.items()}


@pytest.fixture(scope="module")
def dev(users):
    return users["dev"]


@pytest.fixture(scope="module")
def video(dev, clip):
    return dev.upload(clip, "gate")


@pytest.fixture(scope="module")
def first(dev, video):
    return dev.finish(dev.create(video))


@pytest.fixture
def gate(tmp_path):
    (file := tmp_path / "gate").touch()
    yield file
    file.unlink(missing_ok=True)


def test_a_task_gives_a_result_for_each_frame(dev, first):
    rows = dev.rows(first.id)
    assert len(rows) == FRAMES and {(row["node"], row["camera"]) for row in rows} == {("last", "gate")}
    assert sum(row["value"]["objects"] for row in rows) == len(dev.rows(first.id, node="detect")) > 20
    assert dev.rows(first.id, limit=3) == rows[:3]
    assert (first.owner, first.title, first.attempts) == ("dev", "clip.mp4", 1)
    assert first.done_ms == first.total_ms == CLIP_S * 1000
    assert set(work(first).values()) == {"computed"}


def test_a_changed_parameter_reruns_only_what_follows_it(dev, video, first):
    task = dev.finish(dev.create(video, pipeline(label="bus")))
    assert work(task) == {"decode": "reused", "detect": "reused", "last": "computed"}
    assert dev.values(task.id) == [{"objects": 0}] * FRAMES


def test_a_camera_s_period_gives_only_that_period(dev, first):
    period = {"camera": "gate", "from_ms": START_MS + 4000, "to_ms": START_MS + 9000}
    task = dev.finish(dev.create(period))
    times = [row["time"] for row in dev.rows(task.id)]
    assert (times[0], times[-1], len(times)) == ("2026-01-01T00:00:04.000Z", "2026-01-01T00:00:08.800Z", 25)
    assert (task.video.camera, task.video.from_ms) == ("gate", period["from_ms"])
    assert 4800 < task.total_ms == task.video.to_ms - task.video.from_ms <= 5000


def test_a_cancelled_task_is_retried_from_where_it_stood(dev, video, first, gate):
    id = dev.create(video, pipeline("gated", file=str(gate)), resume=True)
    assert dev.create(video, pipeline("gated", file=str(gate)), resume=True) == id
    eventually(lambda: dev.rows(id))
    with pytest.raises(InputError, match="only a failed or cancelled task"):
        dev.call("RetryTask", id=id)
    assert dev.call("CancelTask", id=id).task.state == CANCELLED
    assert 0 < len(dev.rows(id)) < FRAMES
    dev.call("RetryTask", id=id)
    gate.unlink()
    assert dev.finish(id).attempts == 2
    assert [value["frames"] for value in dev.values(id)] == list(range(1, FRAMES + 1))

    def exported(format):
        return b"".join(reply.data for reply in dev.call("ExportTaskResults", id=id, format=format))

    sheet = list(csv.DictReader(io.StringIO(exported("FORMAT_CSV").decode("utf-8-sig"))))
    assert [(row["frames"], row["text"]) for row in sheet] == [(str(n + 1), "'=1+1") for n in range(FRAMES)]
    assert list(map(json.loads, exported("FORMAT_JSON_LINES").splitlines())) == dev.rows(id)


def test_a_long_task_gives_another_user_a_turn(users, dev, video, first, gate):
    long = dev.create(video, pipeline("gated", file=str(gate)))
    dev.reaches(long, RUNNING)
    second = dev.create(video)
    users["kim"].finish(users["kim"].create(video))
    assert not dev.get(long).ended_ms
    gate.unlink()
    assert dev.finish(long).attempts > 1
    assert dev.finish(second).started_ms > users["kim"].call("ListTasks").tasks[0].started_ms
    assert [value["frames"] for value in dev.values(long)] == list(range(1, FRAMES + 1))


@pytest.mark.parametrize(
    "method", ["GetTask", "CancelTask", "RetryTask", "RemoveTask", "ListTaskResults", "ExportTaskResults"]
)
def test_another_s_task_is_as_one_that_does_not_exist(users, first, method):
    with pytest.raises(NotFoundError, match="there is no task"):
        users["kim"].call(method, id=first.id)


def test_only_an_admin_lists_everybody_s(users, first):
    assert first.id not in [
        task.id for name in ("kim", "ann") for task in users[name].call("ListTasks").tasks
    ]
    assert first.id in [task.id for task in users["ann"].call("ListTasks", all=True).tasks]
    with pytest.raises(DeniedError):
        users["kim"].call("ListTasks", all=True)


def test_a_revoked_grant_stops_a_task_and_hides_results(site, users, dev, clip, gate):
    kim, secret = users["kim"], dev.upload(clip, "case", private=True)
    source = {"recording": secret["recordings"][0]}
    for asked in (secret, {"camera": "case"}):
        with pytest.raises(NotFoundError):
            kim.create(asked)
    site.dev.SetGrants(**source, add_users=["kim"])
    done = kim.finish(kim.create({"camera": "case"})).id
    assert len(kim.rows(done)) == FRAMES
    running = kim.reaches(kim.create(secret, pipeline("gated", file=str(gate))), RUNNING).id

    site.dev.SetGrants(**source, remove_users=["kim"])
    assert "private" in kim.reaches(running, FAILED).reason
    for method, id in [("ListTaskResults", done), ("ExportTaskResults", done), ("RetryTask", running)]:
        with pytest.raises(DeniedError, match="private"):
            kim.call(method, id=id)

    # As a worker would, whose check came just before the withdrawal.
    as_kim, library = Context(), Library(site.store, site.config, Gate(site.store, site.config))
    as_kim.run(caller.set, Caller("kim", role_named("developer")))
    for id in (done, running):
        with pytest.raises(DeniedError, match="private"):
            as_kim.run(library.find, Job.of(TaskShelves(site.store.shelves), id))


def test_a_consumer_runs_only_what_is_published_and_within_their_look_back(users, dev, video, clip):
    bob = users["bob"]
    with pytest.raises(DeniedError, match="only a developer"):
        bob.create(video)
    for old in (video, {"camera": "gate", "to_ms": START_MS + 9000}):
        with pytest.raises(DeniedError, match="look back 1 days"):
            bob.create(old, pipeline="vehicles")
    with pytest.raises(NotFoundError, match="there is no pipeline"):
        bob.create(video, pipeline="lorries")
    dev.upload(clip, "yard", start_ms=now_ms() - 86_400_000 - 3_600_000)
    with pytest.raises(NotFoundError):
        bob.create({"camera": "yard"}, pipeline="vehicles")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"text": pipeline("cuont"), "file_name": "my.yaml"}, r"(?s)my\.yaml.*line \d+.*last.*cuont"),
        ({"video": {}}, "either recordings, or a camera"),
        ({"video": {"recordings": ["a"], "camera": "gate"}}, "either recordings, or a camera"),
        ({"video": {"recordings": ["nothing"]}}, "no video of the recording"),
        ({"video": {"camera": "gate", "from_ms": 2, "to_ms": 1}}, "ends before it starts"),
    ],
)
def test_a_bad_task_is_refused_before_it_is_queued(dev, video, fields, words):
    before = len(dev.call("ListTasks").tasks)
    with pytest.raises(InputError, match=words):
        dev.create(**{"video": video} | fields)
    assert len(dev.call("ListTasks").tasks) == before


def test_an_unknown_node_or_type_is_named_with_the_choices(dev, first):
    with pytest.raises(InputError, match="its nodes are decode, detect, last"):
        dev.rows(first.id, node="lats")
    with pytest.raises(InputError, match="there is detections"):
        dev.rows(first.id, node="detect", type="tracks")


def test_a_file_that_goes_meanwhile_fails_its_task_and_a_period_is_cut(dev, video, first, clip, gate):
    blocking = dev.reaches(dev.create(video, pipeline("gated", file=str(gate))), RUNNING).id
    id = dev.create(doomed := dev.upload(clip, "doomed"))
    dev.upload(clip, "old")
    cut = dev.create({"camera": "old"})
    assert dev.get(id).state == QUEUED
    dev.remove_video(recording=doomed["recordings"][0])
    dev.remove_video(camera="old", period={"to_ms": START_MS + 10_000})
    dev.call("RemoveTask", id=blocking)
    assert "no video of the recording" in dev.reaches(id, FAILED).reason
    assert dev.finish(cut).reason == "10 s of its video had expired or been removed"
    assert len(dev.rows(cut)) == 30
    with pytest.raises(NotFoundError):
        dev.get(blocking)


def test_a_task_outlasts_an_outage_of_the_store(site, dev, video, first, gate):
    id = dev.reaches(dev.create(video, pipeline("gated", file=str(gate))), RUNNING).id
    with site.outage():
        eventually(lambda: "the tasks" in site.parts.health.faults())
        gate.unlink()
        time.sleep(1)
    dev.finish(id)
    assert [value["frames"] for value in dev.values(id)] == list(range(1, FRAMES + 1))


def test_changes_and_results_are_audited_and_looking_is_not(site, dev, video, first):
    before = len(entries(site.ann))
    id = dev.finish(dev.create(video)).id
    dev.rows(id), dev.call("ListTasks"), dev.call("RemoveTask", id=id)
    new = [entry for entry in entries(site.ann)[before:] if entry.user == "dev"]
    assert [entry.action for entry in new] == ["create_task", "task_results", "remove_task"]
    assert all(id in entry.terms for entry in new)


def test_a_later_user_of_the_same_name_inherits_no_task(site, video, first):
    earlier = User(site.address, add_user(site.store, "temp", "developer"))
    earlier.finish(earlier.create(video))
    site.ann.RemoveUser(name="temp")
    assert not User(site.address, add_user(site.store, "temp", "developer")).call("ListTasks").tasks
