import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime import wire
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.source import committed
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import DEAD_LETTERS, END_OF_STREAM, FRAMES, HEARTBEAT
from roadmesh.v1 import records_pb2 as pb
from tests.runtime.crashes import Crash, DyingLog
from tests.runtime.toys import (
    ANALYSED,
    GAP,
    NUMBERS,
    PAIRS,
    RUN,
    SUMS,
    Counter,
    Pair,
    Sum,
    everything,
    failing_at,
    frame,
    fused,
    numbers,
    pairs,
    point,
    right_pairs,
    run_of,
    split,
)

placements = pytest.mark.parametrize("place", [fused, split])
ENDLESS = 10**9


def letters(log):
    return [record.value for record in committed(log, RUN, DEAD_LETTERS)]


def threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("roadmesh")]


@placements
@pytest.mark.parametrize("batch_size", [1, 2, 64])
def test_results_do_not_depend_on_placement_or_batching(log, place, batch_size):
    run_groups(log, RUN, place(Counter(10), Sum(batch_size), Pair()))
    assert pairs(log) == right_pairs(10)
    markers = [(r.time_ms, r.marker) for r in committed(log, RUN, PAIRS) if r.marker]
    assert markers == [(350, HEARTBEAT), (650, HEARTBEAT), (950, HEARTBEAT), (1060, END_OF_STREAM)]


def test_batch_is_sent_when_full_and_at_a_heartbeat_or_the_end(log):
    batches = []
    run_groups(log, RUN, fused(Counter(7), Sum(2, batches.append), Pair()), checkpoint_s=3600)
    assert [batch for batch in batches if batch] == [[1, 2], [3], [4, 5], [6], [7]]


def test_finished_run_is_not_run_again(log):
    run_groups(log, RUN, fused(Counter(4), Sum(), Pair()))
    run_groups(log, RUN, fused(again := Counter(4), Sum(), Pair()))
    assert (again.given, pairs(log)) == (0, right_pairs(4))


def test_observer_sees_what_is_published(log):
    seen = []
    run_groups(log, RUN, fused(Counter(4), Sum(), Pair()), observe=seen.extend)
    assert [r.value for r in seen if r.topic is PAIRS] == [r.value for r in committed(log, RUN, PAIRS)]


def test_source_cannot_run_far_ahead_of_a_slow_stage(log):
    source, leads = Counter(600), []

    def dawdle(moment):
        if moment.time_ms == 100:
            time.sleep(0.3)
        leads.append(source.given * 3 // 7 - moment.time_ms // 100)

    run_groups(log, RUN, fused(source, Sum(), Pair(dawdle)))
    assert max(leads) < 20
    assert pairs(log) == right_pairs(600)


def test_stages_work_at_the_same_time(log):
    both = threading.Barrier(2, timeout=30)
    first = Sum(before=lambda batch: batch == [2] and both.wait())
    second = Pair(lambda moment: moment.time_ms == 100 and both.wait())
    run_groups(log, RUN, fused(Counter(2), first, second))
    assert (letters(log), pairs(log)) == ([], right_pairs(2))


@placements
def test_crash_at_any_commit_then_resume_equals_an_undisturbed_run(tmp_path, log, place):
    def groups():
        return place(Counter(5), Sum(2, failing_at(4, ValueError("four"))), Pair())

    run_groups(log, RUN, groups())
    assert pairs(log) == [(1, 1), (2, 3), (3, 6), (5, 11), (-1, 4)]
    for commits in count():
        with DyingLog(tmp_path / str(commits), commits) as dying, suppress(Crash):
            run_groups(dying, RUN, groups(), checkpoint_s=0)
            break
        with SqliteLog(tmp_path / str(commits)) as resumed:
            run_groups(resumed, RUN, groups())
            assert everything(resumed) == everything(log), commits
    assert commits > 5


@placements
@pytest.mark.parametrize("number", [1, 4, 7])
def test_unavailable_service_stops_the_run_and_nothing_is_lost(log, place, number):
    down = Sum(before=failing_at(number, UnavailableError("the GPU failed")))
    with pytest.raises(UnavailableError, match="the GPU failed"):
        run_groups(log, RUN, place(Counter(7), down, Pair()), checkpoint_s=0)
    run_groups(log, RUN, place(Counter(7), Sum(), Pair()))
    assert (letters(log), pairs(log)) == ([], right_pairs(7))


_KILLED = """
import os, sys
from pathlib import Path
from roadmesh.runtime.runner import run_groups
from roadmesh.runtime.sqlite_log import SqliteLog
from tests.runtime import toys
second = toys.Pair(lambda moment: moment.time_ms == 3000 and os.kill(os.getpid(), 9))
groups = getattr(toys, sys.argv[2])(toys.Counter(60), toys.Sum(), second)
run_groups(SqliteLog(Path(sys.argv[1])), toys.RUN, groups, checkpoint_s=0)
"""


@placements
def test_killed_process_resumes_from_its_checkpoint(tmp_path, place):
    command = [sys.executable, "-c", _KILLED, tmp_path, place.__name__]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL
    with SqliteLog(tmp_path) as log:
        done, seen = len(pairs(log)), []
        run_groups(log, RUN, place(Counter(60), Sum(), Pair(seen.append)))
        assert 0 < done < 30
        assert sum(moment.is_frame for moment in seen) == 60 - done
        assert pairs(log) == right_pairs(60)


class Forgetful(Sum):
    """Saves only how far it got, and rebuilds its sum from the start of the stream."""

    done_ms = 0

    def process(self, moments):
        for record in super().process(moments):
            if record.time_ms > self.done_ms:
                self.done_ms = record.time_ms if record.marker else self.done_ms
                yield record

    def snapshot(self):
        return str(self.done_ms).encode()

    def restore(self, snapshot):
        self.done_ms = int(snapshot)

    def replay_from(self):
        return 0


@placements
def test_replay_reaches_only_the_stage_that_asked_and_publishes_nothing_twice(tmp_path, log, place):
    run_groups(log, RUN, place(Counter(40), Forgetful(), Pair()))
    with SqliteLog(tmp_path / "resumed") as resumed:
        with pytest.raises(UnavailableError):
            first = Forgetful(before=failing_at(30, UnavailableError()))
            run_groups(resumed, RUN, place(Counter(40), first, Pair()), checkpoint_s=0)
        assert any(r.marker == HEARTBEAT for r in committed(resumed, RUN, SUMS))
        run_groups(resumed, RUN, place(Counter(40), Forgetful(), Pair()), checkpoint_s=0)
        assert pairs(resumed) == right_pairs(40)
        assert everything(resumed) == everything(log)


def test_stage_whose_state_has_another_format_goes_on_without_it(log):
    class Newer(Sum):
        version = 2

        def restore(self, snapshot):
            raise AssertionError

    saved = Checkpoint(
        {"numbers": 2}, {"numbers": 0}, {"sum": b"old"}, formats={"sum": Sum().snapshot_format()}
    )
    log.checkpoint = lambda *_: saved  # As Kafka's log gives it, after an upgrade.
    run_groups(log, RUN, fused(Counter(3), Newer(), Pair()))
    assert pairs(log) == [(2, 2), (3, 5), (-1, 2)]


def test_extended_run_does_only_the_new_work_and_equals_one_run(tmp_path, log):
    longer, batches = run_of("monday and tuesday"), []
    run_groups(log, RUN, fused(Counter(4), Sum(), Pair()))
    log.extend(RUN, longer, "all")
    run_groups(log, longer, fused(Counter(8), Sum(before=batches.extend), Pair()))
    assert batches == [5, 6, 7, 8]
    assert (log.checkpoint(RUN, "all"), pairs(log, RUN)) == (None, [])
    with SqliteLog(tmp_path / "whole") as whole:
        run_groups(whole, longer, fused(Counter(8), Sum(), Pair()))
        assert everything(log, longer) == everything(whole, longer)


@placements
@pytest.mark.parametrize("batch_size", [1, 3])
def test_bad_record_becomes_a_dead_letter_and_a_gap_and_the_rest_move_on(log, place, batch_size):
    first = Sum(batch_size, failing_at(2, ValueError("too even")))
    run_groups(log, RUN, place(Counter(4), first, Pair()))
    assert pairs(log) == [(1, 1), (3, 4), (4, 8), (-1, 3)]
    assert [r.time_ms for r in committed(log, RUN, SUMS) if r.marker and r.marker.status == GAP] == [200]
    causes = {(letter.stage, letter.reason, letter.topic, letter.time_ms) for letter in letters(log)}
    assert causes == {("sum", "ValueError: too even", "numbers", 200)}
    originals = [NUMBERS.schema.FromString(letter.value) for letter in letters(log)]
    assert originals == [record.value for record in frame(NUMBERS, 200, 2)]


@pytest.mark.parametrize("lost", [[2], [3], [2, 3], [6]], ids=["data", "end", "frame", "heartbeat"])
@pytest.mark.parametrize("checkpoint_s", [0, 3600])
def test_unreadable_bytes_in_the_log_become_dead_letters(log, lost, checkpoint_s):
    run_groups(log, RUN, [Group("first", [Sum()], Counter(4))])
    entries = log.fetch(RUN, NUMBERS, 0) + log.fetch(RUN, SUMS, 0)
    log.drop(RUN)
    spoilt = [replace(e, value=b"\xff") if e.topic is SUMS and e.offset in lost else e for e in entries]
    log.commit(RUN, "first", spoilt, Checkpoint(finished=True))
    run_groups(log, RUN, [Group("second", [Pair()])], checkpoint_s)
    assert pairs(log) == (right_pairs(4) if lost == [6] else [(1, 1), (3, 6), (4, 10), (-1, 3)])
    unread = [(x.topic, x.value, x.reason[:23]) for x in letters(log) if x.stage == "runtime"]
    assert unread == [("sums", b"\xff", "not a TrackChangeRecord")] * len(lost)


def test_fault_at_the_end_of_the_stream_stops_the_run_rather_than_lose_what_is_held(log):
    with pytest.raises(ZeroDivisionError):
        run_groups(log, RUN, fused(Counter(3), Sum(), Pair(lambda moment: moment.is_last and 1 / 0)))
    run_groups(log, RUN, fused(Counter(3), Sum(), Pair()))
    assert pairs(log) == right_pairs(3)


def test_stage_that_leaves_a_frame_open_is_found_out(log):
    class Careless(Sum):
        def process(self, moments):
            return [point(SUMS, moment.time_ms, 1) for moment in moments]

    with pytest.raises(RuntimeError, match="before pair left a frame open"):
        run_groups(log, RUN, fused(Counter(2), Careless(), Pair()))


def test_idle_input_is_committed_without_waiting_for_more(tmp_path, log):
    *begun, end = map(wire.encode, numbers(2))
    log.commit(RUN, "source", begun, Checkpoint())

    class Ending(SqliteLog):
        def commit(self, run, group, entries, checkpoint):
            super().commit(run, group, entries, checkpoint)
            if not checkpoint.finished:
                super().commit(run, "source", [end], Checkpoint(finished=True))

    with Ending(tmp_path) as ending:
        run_groups(ending, RUN, [Group("all", [Sum(64), Pair()])], checkpoint_s=3600)
    assert pairs(log) == right_pairs(2)


class Broken(Counter):
    def read(self, offset):
        for record in super().read(offset):
            yield record
            if record.offset == 20:
                raise MemoryError


@placements
@pytest.mark.parametrize("where", ["source", "stage", "observer"])
def test_error_in_one_thread_ends_them_all(log, place, where):
    def observe(records):
        if where == "observer" and any(record.topic is PAIRS for record in records):
            raise MemoryError

    source = Broken(ENDLESS) if where == "source" else Counter(ENDLESS)
    first = Sum(before=failing_at(9 if where == "stage" else None, MemoryError()))
    with pytest.raises(MemoryError):
        run_groups(log, RUN, place(source, first, Pair()), 0.01, observe)
    assert threads() == []


@pytest.fixture
def ctrl_c():
    """A shell's background job ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, before)


@placements
def test_ctrl_c_ends_every_thread_and_the_run_resumes(log, place, ctrl_c):
    second = Pair(lambda moment: moment.time_ms == 900 and ctrl_c())
    with pytest.raises(KeyboardInterrupt):
        run_groups(log, RUN, place(Counter(ENDLESS), Sum(), second), checkpoint_s=0)
    assert threads() == []
    total = max(record.time_ms for record in committed(log, RUN, NUMBERS)) // 100 + 5
    run_groups(log, RUN, place(Counter(total), Sum(), Pair()))
    assert pairs(log) == right_pairs(total)


def test_ctrl_c_is_heard_while_a_source_reads_up_to_its_checkpoint(log, ctrl_c):
    class Interrupted(Counter):
        def read(self, offset):
            for record in super().read(offset):
                yield record
                if record.offset == 1000:
                    ctrl_c()

    log.commit(RUN, "all", [], Checkpoint({"numbers": ENDLESS}))
    with pytest.raises(KeyboardInterrupt):
        run_groups(log, RUN, fused(Interrupted(ENDLESS), Sum(), Pair()))
    assert pairs(log) == []


class Paint(Stage):
    name, version, inputs, outputs = "paint", 1, (NUMBERS,), (FRAMES,)
    picture = np.full((16, 24, 3), (200, 100, 50), np.uint8)

    def process(self, moments):
        ends = (FRAMES.end_of_frame(moment.time_ms, ANALYSED) for moment in moments if moment.is_frame)
        return [replace(end, pixels=self.picture) for end in ends]


class Look(Stage):
    name, version, inputs, outputs = "look", 1, (FRAMES,), ()

    def process(self, moments):
        if moments[0].is_frame:
            self.seen = moments[0].end_of_frame(FRAMES).pixels
        return ()


def test_fused_pixels_pass_by_reference_and_stay_out_of_the_log(log):
    run_groups(log, RUN, fused(Counter(1), Paint(), look := Look()))
    assert look.seen is Paint.picture
    assert log.fetch(RUN, FRAMES, 0) == []


def test_split_pixels_travel_as_jpeg(log):
    run_groups(log, RUN, split(Counter(1), Paint(), look := Look()))
    assert pb.FrameRecord.FromString(log.fetch(RUN, FRAMES, 0)[0].value).jpeg[:2] == b"\xff\xd8"
    assert np.abs(look.seen.astype(int) - Paint.picture).max() <= 2


def test_frame_that_is_not_a_jpeg_is_a_dead_letter():
    value = pb.FrameRecord(jpeg=b"rubbish", time_ms=5).SerializeToString()
    letter = wire.decode(Entry(FRAMES, "5", value, 3))
    assert (letter.topic, letter.offset, letter.value.reason) == (DEAD_LETTERS, 3, "the frame is not a JPEG")


def test_change_to_a_stage_changes_its_lineage_and_those_after_it_only():
    class Newer(Sum):
        version = 2

    class Tuned(Pair):
        def parameters(self):
            return {"threshold": 2}

    def changed(*stages):
        run = Run.of("gate", "monday", {NUMBERS: RUN.lineages["numbers"]}, stages)
        return run.id != RUN.id, [name for name in RUN.lineages if run.lineages[name] != RUN.lineages[name]]

    assert changed(Sum(batch_size=8), Pair()) == (False, [])
    assert changed(Newer(), Pair()) == (True, ["sums", "pairs"])
    assert changed(Sum(), Tuned()) == (True, ["pairs"])
