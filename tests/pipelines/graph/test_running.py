"""Pipelines over a drawn clip, with the real decoder, tracker, plate reader and plug-ins' processes."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate, count

import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.embedded.pipeline import Pipeline
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.threads import StoppedError
from roadmesh.store.results.filing import Folder
from roadmesh.store.search import Search
from tests.pipelines.graph.bench import PLATES, READ, START_MS, TRACKED, work
from tests.plugins.installing import on_path, write_package
from tests.support import eventually

FILTERED = (
    "decode: , detect: {inputs: decode}, filter: {inputs: detect, parameters: {%s}}, track: {inputs: filter}"
)


def test_three_pipelines_call_a_shared_detector_as_often_as_one(new_bench):
    one, three = new_bench(), new_bench()
    (alone,) = one.run(TRACKED)
    renamed = "video: {stage: decode}, cars: {stage: detect, inputs: video}"
    first, _, third = three.run(TRACKED, FILTERED % "min_width_px: 200", renamed)
    assert three.detector.calls == one.detector.calls > 20
    assert three.source.read_offsets == one.source.read_offsets
    assert three.values(first, "track") == one.values(alone, "track") != []
    assert three.values(third, "cars") == one.values(alone, "detect")


def test_a_later_run_reads_no_video_and_calls_no_detector(bench):
    (first,) = bench.run(TRACKED)
    calls, read = bench.detector.calls, bench.source.read_offsets.total()
    (again,) = bench.run(TRACKED)
    assert set(work(first).values()) == {"computed"}
    assert set(work(again).values()) == {"stored"}
    assert (bench.detector.calls, bench.source.read_offsets.total()) == (calls, read)


def test_a_changed_parameter_reruns_only_what_lies_after_it(new_bench):
    bench, fresh = new_bench(), new_bench()
    (wide,) = bench.run(FILTERED % "min_width_px: 100")
    calls, read = bench.detector.calls, bench.source.read_offsets.total()
    (wider,) = bench.run(FILTERED % "min_width_px: 250")
    assert work(wider) == {"decode": "stored", "detect": "stored", "filter": "computed", "track": "computed"}
    assert (bench.detector.calls, bench.source.read_offsets.total()) == (calls, read)
    (afresh,) = fresh.run(FILTERED % "min_width_px: 250")
    assert bench.values(wider, "track") == fresh.values(afresh, "track") != bench.values(wide, "track")


def test_a_default_that_is_written_out_is_the_same_node(bench):
    bench.run(FILTERED % "labels: [car, bus]")
    spelt = (FILTERED % "labels: 'Bus, CAR', min_confidence: 0").replace(
        ": ,", ": {parameters: {sample_fps: 5}},"
    )
    assert set(work(bench.run(spelt)[0]).values()) == {"stored"}


def test_two_sampling_rates_run_side_by_side(bench):
    slow, usual = bench.run(TRACKED.replace(": ,", ": {parameters: {sample_fps: 2}},"), TRACKED)
    assert (len(bench.rows(slow, "decode")), len(bench.rows(usual, "decode"))) == (12, 30)


def test_a_node_that_needs_pictures_has_them_decoded_again_beside_stored_tracks(bench):
    bench.run(TRACKED)
    calls = bench.detector.calls
    (outcome,) = bench.run(READ)
    assert work(outcome) == {
        "decode": "computed",
        "detect": "stored",
        "track": "stored",
        "recognize": "computed",
    }
    assert bench.detector.calls == calls
    assert [row.value["plate"] for row in bench.rows(outcome, "recognize")] == PLATES
    assert len(bench.rows(outcome, "decode")) == 30
    assert list(bench.store.of_plate(PLATES[0], Search())) == []


def test_what_process_computed_is_reused_and_has_the_same_sightings(bench):
    with SqliteLog(bench.config.data) as log:
        Pipeline(bench.config, bench.models, log, bench.store).process(bench.recordings)
    calls = bench.detector.calls
    built_in, own = bench.run(READ, FILTERED % "labels: car")
    assert set(work(built_in).values()) == {"logged"}
    assert (work(own)["filter"], bench.detector.calls, bench.source.read_offsets.total()) == (
        "computed",
        calls,
        0,
    )
    searchable = [(one.id, one.plate) for one in bench.store.of_recordings([bench.recordings[0].id])]
    assert [(row.key, row.value["plate"]) for row in bench.rows(built_in, "recognize")] == searchable != []
    assert bench.values(own, "track") == bench.values(built_in, "track")


def test_a_log_that_has_lost_its_beginning_is_not_reused(bench):
    nodes = "decode: , detect: {inputs: decode}"
    bench.config = bench.config.model_copy(update={"count_only": True})
    with SqliteLog(bench.config.data) as log:
        Pipeline(bench.config, bench.models, log, bench.store).process(bench.recordings)
        log._db.execute("DELETE FROM records WHERE position < 3")
    assert set(work(bench.run(nodes)[0]).values()) == {"computed"}


def test_a_filter_keeps_a_zone_and_a_merge_joins_two_detectors(bench):
    nodes = """decode: , detect: {inputs: decode},
        moving: {stage: detect, inputs: decode, parameters: {model: background}},
        left: {stage: filter, inputs: detect, parameters: {zones: [[0, 0, 0.5, 1]]}},
        buses: {stage: filter, inputs: detect, parameters: {labels: bus}},
        merge: {inputs: [left, moving]},
        agreed: {stage: merge, inputs: [moving, left], parameters: {keep: both}}"""
    (outcome,) = bench.run(nodes)
    found = {
        name: [(ms, v["label"], v["box"]) for ms, _, v in bench.values(outcome, name)]
        for name in outcome.nodes
        if name != "decode"
    }
    assert (
        found["left"]
        == [one for one in found["detect"] if one[2][0] + one[2][2] / 2 <= 400]
        != found["detect"]
    )
    assert found["buses"] == []
    assert [one for one in found["merge"] if one[1] == "car"] == found["left"]
    others = [one for one in found["merge"] if one[1] == "vehicle"]
    assert others and found["agreed"] and sorted(others + found["agreed"]) == sorted(found["moving"])


def test_masks_and_counting_only_hold_in_every_pipeline(new_bench):
    masked = new_bench(cameras={"gate": {"masks": [[0, 0, 0.5, 1]]}})
    (outcome,) = masked.run("decode: {parameters: {sample_fps: 4}}, detect: {inputs: decode}")
    assert min(row.value["box"][0] for row in masked.rows(outcome, "detect")) >= 399
    counting = new_bench(cameras={"gate": {"count_only": True}})
    (outcome,) = counting.run(
        TRACKED + ", recognize: {inputs: [decode, detect, track], parameters: {plates: true}}"
    )
    assert [row.value["plate"] for row in counting.rows(outcome, "recognize")] == [None, None]


@pytest.mark.parametrize(
    ("stage", "reason"), [("raises", "the moon"), ("hangs", "did not answer within 2 s")]
)
def test_a_failing_plug_in_fails_only_the_pipelines_that_need_it(new_bench, faulty_plugins, stage, reason):
    bench, alone = new_bench(plugins={"timeout_s": 2}), new_bench()
    faulty = TRACKED + f", mine: {{stage: {stage}, inputs: detect, parameters: {{after: 9}}}}"
    failed, after, sound = bench.run(faulty, faulty.replace("mine", "it") + ", total: {inputs: it}", TRACKED)
    assert (failed.failure.node, after.failure.node, sound.failure) == ("mine", "it", None)
    assert reason in failed.failure.reason
    assert bench.values(sound, "track") == alone.values(alone.run(TRACKED)[0], "track")
    assert bench.detector.calls == alone.detector.calls
    assert not bench.results.about(failed.stream, after.nodes["total"].lineage).finished


def test_a_run_that_dies_between_any_two_commits_loses_and_doubles_nothing(new_bench):
    """Its detector never repeats itself, so each later node must have read what was stored of it."""
    bench, whole = new_bench(), new_bench()
    bench.detector.varies = True
    nodes = FILTERED % ""
    shelves, swap = bench.store.shelves, bench.store.shelves.swap
    for lives in (11, 12, 13, 14, 1000):
        calls = count()

        def dying(shelf, *rest, calls=calls, lives=lives):
            if "heads" in shelf and next(calls) >= lives:
                raise UnavailableError("killed")
            return swap(shelf, *rest)

        shelves.swap = dying
        with suppress(UnavailableError):
            (outcome,) = bench.run(nodes, checkpoint_s=0)
            break
    assert lives >= 14 and "resumed" in work(outcome).values()
    (expected,) = whole.run(nodes)
    assert bench.values(outcome, "filter") == bench.values(outcome, "detect")
    for node in ("decode", "track"):
        assert bench.values(outcome, node) == whole.values(expected, node)


def test_a_cancelled_run_goes_on_where_it_stopped(new_bench, faulty_plugins):
    nodes = READ + ", count: {inputs: detect}, total: {inputs: count}"
    bench, whole, until = new_bench(), new_bench(), threading.Event()
    with pytest.raises(StoppedError):
        bench.run(
            nodes, until=until, checkpoint_s=0, progress=lambda ms: ms >= START_MS + 4400 and until.set()
        )
    calls, times = bench.detector.calls, []
    (outcome,) = bench.run(nodes, progress=times.append)
    (expected,) = whole.run(READ)
    assert set(work(outcome).values()) == {"resumed"}
    assert min(times) > START_MS + 3000 and bench.detector.calls - calls < whole.detector.calls / 2
    for types in (["sightings"], ["objects"]):
        assert bench.values(outcome, "recognize", types=types) == whole.values(
            expected, "recognize", types=types
        )
    counts = [row.value["objects"] for row in bench.rows(outcome, "count")]
    assert [row.value["total"] for row in bench.rows(outcome, "total")] == list(accumulate(counts))


def test_a_paused_run_leaves_the_frames_that_it_has_in_hand(bench):
    paused, released = threading.Event(), threading.Event()

    def pause_with_full_queues():
        if not paused.is_set():
            eventually(lambda: len(bench.source.read_offsets) > 8)
            paused.set()

    bench.detector.before = pause_with_full_queues
    with ThreadPoolExecutor() as pool:
        running = pool.submit(bench.run, TRACKED, pause=lambda: paused.is_set() and not released.is_set())
        eventually(paused.is_set)
        time.sleep(1)
        calls = bench.detector.calls
        released.set()
        assert len(bench.rows(running.result()[0], "decode")) == 30
    assert calls <= 2 * bench.detector.batch_size < bench.detector.calls / 2


def test_a_paused_run_can_be_stopped(bench):
    paused, stop = threading.Event(), threading.Event()
    bench.detector.before = paused.set
    with ThreadPoolExecutor() as pool:
        running = pool.submit(bench.run, TRACKED, pause=paused.is_set, until=stop)
        eventually(paused.is_set)
        stop.set()
        with pytest.raises(StoppedError):
            running.result(60)


def test_two_workers_that_want_the_same_nodes_compute_them_once(new_bench):
    bench, alone = new_bench(), new_bench()
    with ThreadPoolExecutor() as pool:
        (one,), (other,) = pool.map(bench.run, [TRACKED, FILTERED % ""])
    (expected,) = alone.run(TRACKED)
    assert bench.detector.calls == alone.detector.calls
    assert bench.values(one, "track") == bench.values(other, "track") == alone.values(expected, "track")


def test_a_stalled_worker_that_wakes_adds_nothing_to_its_successors_work(new_bench, monkeypatch):
    monkeypatch.setattr("roadmesh.store.lease.LAPSE_S", 0.5)
    bench, released, seen = new_bench(), threading.Event(), []
    bench.detector.varies = True

    def is_stalled():
        return bool(seen and not released.is_set() and bench.rows(seen[0]["p0"], "detect"))

    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(bench.run, FILTERED % "", pause=is_stalled, planned=seen.append, checkpoint_s=0)
        eventually(is_stalled)
        (successor,) = bench.run(FILTERED % "")
        before = bench.values(successor, "detect")
        released.set()
        (woken,) = stalled.result()
    assert (work(successor)["detect"], work(woken)["detect"]) == ("resumed", "stored")
    assert bench.values(woken, "detect") == bench.values(woken, "filter") == before
    assert len({key for _, key, _ in before}) == len(before) > 20


def test_what_was_made_from_detections_that_are_gone_is_made_again_with_them(bench):
    bench.detector.varies = True
    (first,) = bench.run(FILTERED % "")
    bench.results.remove(first.stream, first.nodes["detect"].lineage)
    (again,) = bench.run(FILTERED % "")
    assert work(again)["filter"] == "computed"
    assert bench.values(again, "filter") == bench.values(again, "detect")


def test_a_frame_that_a_built_in_stage_fails_on_is_a_gap_and_is_counted(bench):
    calls = count()
    bench.detector.before = lambda: 1 / (next(calls) - 8)
    (outcome,) = bench.run(TRACKED)
    about = bench.results.about(outcome.stream, outcome.nodes["detect"].lineage)
    assert (outcome.failure, about.finished, about.dead_letters) == (None, True, 1)
    assert "ZeroDivisionError" in about.first_dead_letter


PEEKING = """
from pydantic import BaseModel
from roadmesh.plugins import Picture, Stage

class Seen(BaseModel):
    shade: int

class Peek(Stage):
    def process(self, picture: Picture) -> Seen:
        return Seen(shade=int(picture.pixels[0, 0, 0]))
"""


def test_a_plug_in_that_could_keep_what_it_sees_is_refused_on_a_camera_that_only_counts(new_bench, tmp_path):
    (tmp_path / "peeking.py").write_text(PEEKING)
    write_package(tmp_path, "peeking", {"peek": "peeking:Peek"})
    with on_path(tmp_path):
        refused, sound = new_bench(count_only=True).run("decode: , peek: {inputs: decode}", "decode: ")
    assert (refused.failure.node, refused.nodes, sound.failure) == ("peek", {}, None)
    assert "only counts" in refused.failure.reason


def test_cancelling_does_not_wait_for_a_plug_in_that_hangs(new_bench, faulty_plugins):
    bench, until = new_bench(plugins={"timeout_s": 600}), threading.Event()
    bench.detector.before = lambda: bench.detector.calls == 2 and threading.Timer(1, until.set).start()
    with pytest.raises(StoppedError):
        bench.run(TRACKED + ", hangs: {inputs: detect}", until=until)


@pytest.mark.parametrize("loss", ["a chunk", "a period"])
def test_an_output_with_a_part_missing_is_computed_again_and_not_reused(bench, loss):
    (first,) = bench.run(TRACKED, checkpoint_s=0)
    expected = bench.values(first, "track")
    if loss == "a chunk":
        folder = Folder(bench.store.shelves, bench.results.about(first.stream, first.nodes["detect"].lineage))
        folder.delete([folder.place(folder.head.chunks // 2)])
    else:
        bench.results.remove_period("gate", START_MS + 1000, START_MS + 2000)
    (later,) = bench.run(FILTERED % "")
    assert (work(later)["detect"], bench.values(later, "track")) == ("computed", expected)
