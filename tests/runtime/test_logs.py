"""One suite for both logs."""

import os
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime import wire
from roadmesh.runtime.log import Checkpoint, Entry
from roadmesh.runtime.runner import run_groups
from roadmesh.runtime.source import committed
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import DEAD_LETTERS
from tests.runtime.crashes import Crash
from tests.runtime.kafka.brokers import open_admin, open_log
from tests.runtime.toys import (
    NUMBERS,
    RUN,
    SUMS,
    Counter,
    Pair,
    Sum,
    entries,
    failing_at,
    fused,
    held,
    pairs,
    right_pairs,
    run_of,
    split,
)

SAVED = Checkpoint({"numbers": 9}, {"numbers": 4}, {"sum": b"\x00\xff"})
FINISHED = Checkpoint({"numbers": 10}, finished=True)
placements = pytest.mark.parametrize("place", [fused, split])


@pytest.fixture(params=["sqlite", "kafka"])
def opened(request, tmp_path):
    """Opens the same log anew, as a restarted process would."""
    if request.param == "sqlite":
        yield lambda: SqliteLog(tmp_path / "new")
    else:
        with open_admin(request.getfixturevalue("kafka")) as admin:
            yield lambda: open_log(admin)


@contextmanager
def dying(log, commits, landing):
    """The process dies at a commit, before it lands or after."""
    commit, allowed = log.commit, iter(range(commits))

    def mortal(*arguments):
        is_fatal = next(allowed, None) is None
        if landing or not is_fatal:
            commit(*arguments)
        if is_fatal:
            raise Crash

    log.commit = mortal
    with log, suppress(Crash):
        yield log


def test_records_and_checkpoints_outlive_the_process_and_are_kept_apart(opened):
    other = run_of("tuesday")
    with opened() as log:
        log.commit(RUN, "all", entries(1, 2) + entries(7, topic=NUMBERS), Checkpoint({"numbers": 1}))
        log.commit(other, "all", entries(3), FINISHED)
        log.commit(RUN, "all", entries(*range(3, 1200)), SAVED)
    with opened() as log:
        assert (held(log), held(log, topic=NUMBERS), held(log, other)) == (list(range(1, 1200)), [7], [3])
        offset = list(committed(log, RUN, SUMS))[-2].offset
        assert [entry.key for entry in log.fetch(RUN, SUMS, offset)] == ["1198_0", "1199_0"]
        assert (log.checkpoint(RUN, "all"), log.checkpoint(other, "all")) == (SAVED, FINISHED)
        assert log.checkpoint(RUN, "index") is None


def test_commit_that_fails_half_way_changes_nothing(opened):
    with opened() as log:
        log.commit(RUN, "all", entries(1), SAVED)
        with pytest.raises(UnavailableError):
            log.commit(RUN, "all", [*entries(*range(2, 20_000)), Entry(SUMS, None, b"")], Checkpoint())
    with opened() as log:
        assert log.checkpoint(RUN, "all") == SAVED
        log.commit(RUN, "all", entries(4), SAVED)
        assert held(log) == [1, 4]


def test_records_and_state_of_many_megabytes_get_through(opened):
    values = [b"small", os.urandom(12_000_000), os.urandom(1_800_000), b"last"]
    with opened() as log:
        log.commit(RUN, "all", [], replace(SAVED, snapshots={"sum": values[1][:3_000_000]}))
        saved = replace(SAVED, snapshots={"sum": values[2]})
        log.commit(RUN, "all", [Entry(SUMS, "key", value) for value in values], saved)
    with opened() as log:
        found = []
        while more := log.fetch(RUN, SUMS, found[-1].offset + 1 if found else 0):
            found += more
        assert [(entry.key, entry.value) for entry in found] == [("key", value) for value in values]
        assert log.fetch(RUN, SUMS, found[1].offset + 1)[0].value == values[2]
        assert log.checkpoint(RUN, "all") == saved


@placements
def test_crashes_around_commits_lose_and_double_nothing(opened, place):
    def groups():
        return place(Counter(9), Sum(2, failing_at(4, ValueError("four"))), Pair())

    for commits, landing in ((2, False), (1, True), (3, False)):
        with dying(opened(), commits, landing) as log:
            run_groups(log, RUN, groups(), checkpoint_s=0)
            pytest.fail("it finished before it could crash")
    with opened() as log:
        run_groups(log, RUN, groups())
        right = [(n, total - 4 * (n > 4)) for n, total in right_pairs(9)[:-1] if n != 4]
        assert pairs(log) == [*right, (-1, 8)]
        letters = [letter.value for letter in committed(log, RUN, DEAD_LETTERS)]
        assert [(x.reason, x.time_ms) for x in letters] == [("ValueError: four", 400)] * 2


def test_bytes_that_are_no_record_become_a_dead_letter(opened):
    with opened() as log:
        records = [wire.encode(record) for record in Counter(2).read(0)]
        log.commit(RUN, "source", [*records[:2], Entry(NUMBERS, "x", b"\xff"), *records[2:]], FINISHED)
        run_groups(log, RUN, fused(None, Sum(), Pair()))
        assert pairs(log) == right_pairs(2)
        assert [letter.value.value for letter in committed(log, RUN, DEAD_LETTERS)] == [b"\xff"]
