import gc
import socket
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.placement import edited, present
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.runtime.topics import SEGMENTS
from roadmesh.v1.mesh_pb2 import CameraRecord, StreamRecord


@pytest.fixture
def closer():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def admin(kafka, closer):
    config = kafka.model_copy(update={"cameras_per_group": 4, "cameras_per_consumer": 2})
    return closer(Admin(closer(Cluster(config)), 1))


@pytest.fixture(params=["sqlite", "kafka"])
def replica(request, tmp_path):
    """Opens one more view of the same registry."""
    admin = request.getfixturevalue("admin") if request.param == "kafka" else None
    with ExitStack() as stack:
        yield lambda: stack.enter_context(
            KafkaRegistry(admin) if admin else SqliteRegistry(tmp_path / "data")
        )


def add(registry, *names, **fields):
    return registry.change(lambda cameras: cameras.update({name: CameraRecord(**fields) for name in names}))


def remove(registry, *names):
    return registry.change(lambda cameras: [cameras.pop(name) for name in names])


def places(cameras):
    return {name: (camera.group, camera.partition) for name, camera in cameras.items()}


def groups_with_topics(admin):
    return {name.split(".")[2] for name in admin.topics() if ".cam." in name}


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_changes_are_seen_here_at_once_and_by_other_replicas(replica):
    mine, other = replica(), replica()
    assert other.cameras() == {}
    odd = "Tor #1/2 'ü' ; 東"
    added = add(mine, odd, "gate", name="first")
    assert mine.cameras() == added
    assert (added[odd].id, added[odd].name) == (odd, "first")
    eventually(lambda: other.cameras() == added)
    other.change(lambda cameras: setattr(cameras[odd], "paused", True))
    remove(other, "gate")
    eventually(lambda: list(mine.cameras()) == [odd] and mine.cameras()[odd].paused)
    assert not added[odd].paused
    assert replica().cameras() == other.cameras()


def test_refused_change_stores_none_of_itself(replica):
    registry = replica()
    before = add(registry, "gate", group="north")
    for name, group, cause in [
        ("gate", "south", "is in the group north"),
        ("new", "a.b", "A-Z"),
        ("x" * 201, "north", "200 characters"),
        (" ", "north", "needs an id"),
    ]:
        both = {"sound": CameraRecord(group="north"), name: CameraRecord(group=group)}
        with pytest.raises(InputError, match=cause):
            registry.change(lambda cameras, both=both: cameras.update(both))
    assert replica().cameras() == registry.cameras() == before


def test_replicas_that_change_it_at_once_lose_nothing(replica):
    add(replica(), "tally", name="0", group="one")

    def work(number):
        registry = replica()
        for turn in range(4):

            def edit(cameras, turn=turn):
                cameras["tally"].name = str(int(cameras["tally"].name) + 1)
                cameras[f"{number}-{turn}"] = CameraRecord(group="one")

            registry.change(edit)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, range(3)))
    cameras = replica().cameras()
    assert (len(cameras), cameras["tally"].name) == (13, "12")


def test_camera_returns_to_its_place_only_while_its_group_exists(replica):
    registry = replica()
    before = places(add(registry, "a", "b", group="north"))
    remove(registry, "b")
    add(registry, "c", group="north")
    assert places(add(replica(), "b"))["b"] == before["b"]
    remove(registry, "a", "b", "c")
    assert places(add(registry, "b")) == {"b": ("auto1", 0)}


@given(st.lists(st.tuples(st.sets(st.sampled_from("abcdefghijkl")), st.sampled_from(["", "", "north"]))))
def test_places_never_change_and_new_ones_are_the_least_loaded(steps):
    stored = {}
    for names, group in steps:
        for name in sorted(names):
            before = present(stored)

            def toggle(cameras, name=name, group=group):
                if cameras.pop(name, None) is None:
                    cameras[name] = CameraRecord(group=group)

            was, stored = stored.get(name), edited(stored, toggle, 4, lambda _: 3)
            after = places(present(stored))
            assert after.keys() ^ before.keys() == {name}
            assert all(after[other] == place for other, place in places(before).items() if other != name)
            if name in after and was is not None and group in ("", was.group):
                assert after[name] == (was.group, was.partition)
            elif name in after:
                sizes, loads = Counter(c.group for c in before.values()), Counter(places(before).values())
                chosen = group or next(f"auto{n}" for n in range(1, 9) if sizes[f"auto{n}"] < 4)
                assert after[name][0] == chosen
                assert loads[after[name]] == min(loads[chosen, partition] for partition in range(3))


def test_topics_come_with_a_groups_first_camera_and_go_with_its_last(admin, closer):
    registry = closer(KafkaRegistry(admin))
    admin.create({f"{admin.domain}.cam.117.dets.ObjectDetectionRecord.json": {}}, 1)
    placed = places(add(registry, *"abcde"))
    assert [placed[name] for name in "abcde"] == [*[("auto1", 0), ("auto1", 1)] * 2, ("auto2", 0)]
    assert admin.topics()[f"{admin.domain}.cam.auto2.dets.ObjectDetectionRecord.proto"] == 2
    remove(registry, "a", "e")
    assert groups_with_topics(admin) == {"auto1", "117"}


class Crash(BaseException):
    pass


def test_next_change_finishes_what_a_crash_left(admin, closer, monkeypatch):
    registry, create = closer(KafkaRegistry(admin)), admin.create_group
    add(registry, "a", group="old")

    def crash(group):
        create(group)
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(admin, "delete_group", crash)
        with pytest.raises(Crash):
            remove(registry, "a")
    assert (registry.cameras(), groups_with_topics(admin)) == ({}, {"old"})
    with monkeypatch.context() as patch:
        patch.setattr(admin, "create_group", crash)
        with pytest.raises(Crash):
            add(registry, "b", group="new")
    survivor = closer(KafkaRegistry(admin))
    assert (survivor.cameras(), groups_with_topics(admin)) == ({}, {"new"})
    survivor.change(lambda _: None)
    assert groups_with_topics(admin) == set()


def test_group_taken_up_while_its_topics_are_being_deleted_gets_them_back(admin, closer, monkeypatch):
    slow, quick, delete = closer(KafkaRegistry(admin)), closer(KafkaRegistry(admin)), admin.delete_group
    add(slow, "a", group="north")
    monkeypatch.setattr(admin, "delete_group", lambda group: (add(quick, "b", group=group), delete(group)))
    remove(slow, "a")
    assert (list(slow.cameras()), groups_with_topics(admin)) == (["b"], {"north"})


def test_group_swept_away_half_made_by_a_starting_replica_is_made_whole(admin, closer, monkeypatch, caplog):
    adding, starting, create = closer(KafkaRegistry(admin)), closer(KafkaRegistry(admin)), admin.create
    sweeps = [lambda: starting.change(lambda _: None)]

    def interrupted(settings, partitions):
        if admin.streams_topic("north") in settings and sweeps:
            sweeps.pop()()
        create(settings, partitions)

    monkeypatch.setattr(admin, "create", interrupted)
    add(adding, "a", group="north")
    gc.collect()
    assert not sweeps and SEGMENTS.name(admin.domain, "north") in admin.topics()
    assert "never retrieved" not in caplog.text


def test_video_is_unfinished_until_index_has_ended_its_stream(admin, closer):
    registry, writer = closer(KafkaRegistry(admin)), closer(Writer(admin.cluster, "test"))
    add(registry, "a", "b", group="north")

    def note(camera, partition, stage, state):
        value = StreamRecord(camera=camera, state=state).SerializeToString()
        writer.commit([Message(admin.streams_topic("north"), partition, f"{camera}1/{stage}", value)])

    assert registry.unfinished("north") == set()
    note("a", 0, "ingest", "STATE_ENDED")
    note("b", 1, "ingest", "STATE_OPEN")
    note("b", 1, "index", "STATE_OPEN")
    assert registry.unfinished("north") == {"a", "b"}
    note("a", 0, "index", "STATE_CUT_SHORT")
    assert registry.unfinished("north") == {"b"}


def test_foreign_record_hides_no_camera(admin, closer):
    added = add(closer(KafkaRegistry(admin)), "gate")
    topic = f"{admin.domain}.cameras.CameraRecord.proto"
    closer(Writer(admin.cluster, "test")).commit(
        [Message(topic, 0, "x", b"\xff"), Message(topic, 0, "y", b"")]
    )
    assert closer(KafkaRegistry(admin)).cameras() == added


def test_outage_is_never_taken_for_an_empty_registry(kafka, closer, unused_address):
    cluster = closer(Cluster(kafka.model_copy(update={"servers": [unused_address]})))
    registry = closer(KafkaRegistry(closer(Admin(cluster, 1))))
    for call in (registry.cameras, lambda: add(registry, "gate")):
        with pytest.raises(UnavailableError, match=unused_address):
            call()


@pytest.fixture
def unused_address():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


def test_file_is_private_forgets_passwords_and_refuses_a_newer_format(tmp_path):
    path = tmp_path / "cameras.sqlite"
    with SqliteRegistry(tmp_path) as registry:
        add(registry, "a", "b", url="rtsp://admin:hunter2@127.0.0.1/")
        remove(registry, "a", "b")
    assert b"hunter2" not in path.read_bytes()
    assert path.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with SqliteRegistry(tmp_path) as registry, pytest.raises(InputError, match="newer roadmesh"):
        registry.cameras()
