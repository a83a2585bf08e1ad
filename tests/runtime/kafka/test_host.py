"""Roles on a real broker: who may write, and what survives a change of owner."""

import threading
from contextlib import contextmanager

import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime import wire
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka import pages
from roadmesh.runtime.kafka.cursor import Cursor
from roadmesh.runtime.kafka.directory import INGEST
from roadmesh.runtime.kafka.host import Host
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.log import Checkpoint, Entry
from roadmesh.runtime.role import Role
from roadmesh.runtime.topics import DEAD_LETTERS
from roadmesh.v1.records_pb2 import DeadLetterRecord
from tests.runtime.kafka.brokers import PLACE, open_admin, open_log
from tests.runtime.toys import (
    NUMBERS,
    RUN,
    SUMS,
    Pair,
    Sum,
    entries,
    held,
    numbers,
    pairs,
    right_pairs,
    run_of,
)
from tests.support import eventually


@pytest.fixture
def admin(kafka):
    with open_admin(kafka) as opened:
        yield opened


@contextmanager
def hosting(admin, *kinds, build=None):
    role, health = Role(kinds, build or (lambda *_: [kind() for kind in kinds])), Health()
    with Crew(health) as crew:
        crew.start("host", "host", lambda stop: Host(admin, role, health).serve(PLACE, stop))
        yield health


def send(log, records, run=RUN):
    log.announce(run, [INGEST], [NUMBERS])
    log.commit(run, INGEST, [wire.encode(record) for record in records], Checkpoint())


def test_former_owner_can_no_longer_write(admin):
    with open_log(admin) as former, open_log(admin) as successor:
        former.commit(RUN, "sum", entries(1), Checkpoint({"numbers": 1}))
        assert successor.checkpoint(RUN, "sum").offsets == {"numbers": 1}
        with pytest.raises(UnavailableError):
            former.commit(RUN, "sum", entries(2), Checkpoint({"numbers": 2}))
        successor.commit(RUN, "sum", entries(3), Checkpoint({"numbers": 3}))
        assert held(successor) == [1, 3]
        assert former.failure


def test_join_and_state_survive_a_change_of_owner_with_two_streams_in_the_partition(admin):
    records, runs = list(numbers(9)), [RUN, run_of("tuesday")]
    with open_log(admin) as log, hosting(admin, Sum):
        with hosting(admin, Pair):
            for run in runs:
                send(log, records[:10], run)  # It ends within the fifth frame.
            eventually(lambda: [len(pairs(log, run)) for run in runs] == [4, 4])
        with hosting(admin, Pair):
            for run in runs:
                send(log, records[10:], run)
            eventually(lambda: all(pairs(log, run)[-1][0] == -1 for run in runs))
        assert [pairs(log, run) for run in runs] == [right_pairs(9)] * 2


def test_stream_that_cannot_go_on_is_named_and_retried_and_holds_up_no_other(admin):
    mended, other = threading.Event(), run_of("tuesday")

    def build(stream, _):
        if stream.stream == RUN.stream and not mended.is_set():
            raise UnavailableError("the GPU failed")
        return [Sum(), Pair()]

    with open_log(admin) as log, hosting(admin, Sum, Pair, build=build) as health:
        send(log, numbers(3)), send(log, numbers(3), other)
        eventually(lambda: pairs(log, other) == right_pairs(3))
        assert health.faults() == {"sum+pair of camera 'gate', stream monday": "the GPU failed"}
        mended.set()
        eventually(lambda: pairs(log) == right_pairs(3) and not health.faults())


def test_stream_begun_fused_is_left_alone_by_split_services(admin, caplog):
    records = list(numbers(6))
    with open_log(admin) as log:
        with hosting(admin, Sum, Pair):
            send(log, records[:6])
            eventually(lambda: len(pairs(log)) == 3)
        with hosting(admin, Sum), hosting(admin, Pair):
            send(log, records[6:]), send(log, records, later := run_of("tuesday"))
            eventually(lambda: pairs(log, later) == right_pairs(6))
        assert "only `roadmesh serve sum,pair` can go on" in caplog.text
        assert len(pairs(log)) == 3


def test_message_that_names_no_stream_becomes_one_dead_letter(admin):
    with open_log(admin) as log, Writer(admin.cluster, "stranger") as stranger:
        stranger.commit([Message(log.name_of(NUMBERS), 0, "hello", b"world")])
        for run in (RUN, run_of("tuesday")):
            with hosting(admin, Sum, Pair):
                send(log, numbers(2), run)
                eventually(lambda run=run: pairs(log, run) == right_pairs(2))
        with Cursor(admin.cluster, log.name_of(DEAD_LETTERS), 0) as cursor:
            (letter,) = (DeadLetterRecord.FromString(message.value) for message in cursor.read(10))
    assert (letter.value, letter.topic, letter.reason) == (b"world", "numbers", "it has no `stream` header")


def test_reader_that_falls_behind_the_others_still_gets_everything(admin, monkeypatch):
    monkeypatch.setattr(pages, "_WINDOW_BYTES", 100_000)
    quick, values = run_of("tuesday"), [bytes([n]) * 400_000 for n in range(8)]
    with open_log(admin) as log:
        for value in values:
            for run in (RUN, quick):
                log.commit(run, "all", [Entry(SUMS, "key", value)], Checkpoint())
        for run in (quick, RUN):
            found = []
            while more := log.fetch(run, SUMS, found[-1].offset + 1 if found else 0):
                found += more
            assert [entry.value for entry in found] == values
