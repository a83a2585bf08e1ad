"""Subscriptions on a live stream, with real plug-ins, embedded and on Kafka with Cassandra."""

import signal
import subprocess
from collections import Counter
from itertools import accumulate

import pytest
import yaml
from prometheus_client import REGISTRY

from roadmesh.decode.stage import DecodeStage
from roadmesh.detect.background import BackgroundDetector
from roadmesh.mesh.placement import PIPELINE
from roadmesh.store.pipelines.legs import LegBook
from tests.pipelines.live.sites import COUNT, FRAMES, START_MS, TOTALS, live_site, pipeline
from tests.support import COMMAND, eventually

pytestmark = pytest.mark.usefixtures("plugins")
EVERY_FRAME = [START_MS + 200 * number for number in range(FRAMES)]


def times(results):
    return [round(one.time.timestamp() * 1000) for one in results]


def switched(name, file, raises=False):
    parameters = f"{{file: '{file}', raises: {raises}}}"
    return f"name: {name}\nnodes:\n  decode:\n  switched: {{inputs: [decode], parameters: {parameters}}}\n"


def assert_totals_are_whole(live):
    counts, totals = (live.results("totals", node) for node in ("count", "total"))
    assert times(counts) == times(totals) == EVERY_FRAME
    expected = list(accumulate(one.value["objects"] for one in counts))
    assert [one.value["total"] for one in totals] == expected
    assert expected[-1] > expected[FRAMES // 2] > 0


@pytest.fixture
def calls(monkeypatch):
    """The frames that any decode stage gave to be analysed, and those that any detector saw."""
    counts, detect, process = Counter(), BackgroundDetector.detect, DecodeStage.process

    def counted_detect(self, images):
        counts["detected"] += len(images)
        return detect(self, images)

    def counted_process(self, moments):
        records = list(process(self, moments))
        counts["analysed"] += sum(record.pixels is not None for record in records)
        counts["sampled"] += sum(record.topic.data_name == "frameinfo" for record in records)
        return records

    monkeypatch.setattr(BackgroundDetector, "detect", counted_detect)
    monkeypatch.setattr(DecodeStage, "process", counted_process)
    return counts


def test_pipelines_share_nodes_and_change_while_running_without_disturbing_another(
    tmp_path, segments, backend, calls
):
    counted = REGISTRY.get_sample_value("roadmesh_stage_batch_size_sum", {"stage": "pipeline.count"}) or 0
    with live_site(tmp_path, segments, **backend) as live:
        assert not backend or live.site.parts.admin.replicas("worker") == 0
        live.offer(TOTALS, pipeline("brief", count=COUNT), pipeline("moving", count=COUNT))
        live.client.pipelines.subscribe("vehicles", "gate")
        live.feed(until_s=5)
        before = min(len(live.await_results(name, 20)) for name in ("brief", "moving"))

        live.client.pipelines.unsubscribe("brief", "gate")
        live.offer(pipeline("late", bright="{inputs: [decode]}"))
        live.offer(pipeline("moving", confident="{inputs: [detect], parameters: {at_least: 0}}"))
        legs = LegBook(live.site.store.shelves)
        eventually(lambda: any(leg.version == 2 for leg in legs.of_camera("moving", "gate")))
        live.feed()
        for name in ("totals", "late", "moving", "vehicles"):
            live.await_end(name)

        assert_totals_are_whole(live)
        assert before <= len(live.results("brief")) <= 25
        assert min(times(live.results("late"))) >= START_MS + 5000
        assert live.subscription("late").missed_frames == 0
        old, new = ([one for one in live.results("moving") if one.version == version] for version in (1, 2))
        assert times(old) == EVERY_FRAME[: len(old)]
        assert new
        later = live.results("totals", "count")[len(old) :]
        assert times(new) == times(one for one in later for _ in range(one.value["objects"]))
        sightings = eventually(lambda: (found := list(live.client.sightings()))[1:] and found)
        assert [one.value["plate"] for one in live.results("vehicles")] == [one.plate for one in sightings]
        ids = {leg.stream for leg in legs.of_camera("totals", "gate")}
        assert ids and live.site.store.get(sightings[0].id).stream not in ids, "tasks write under that id"
    assert calls["detected"] == calls["analysed"] > 0
    assert calls["sampled"] == FRAMES
    moments = REGISTRY.get_sample_value("roadmesh_stage_batch_size_sum", {"stage": "pipeline.count"})
    assert moments - counted == FRAMES + 1


def test_plugin_that_raises_or_hangs_fails_alone_and_a_retry_loses_nothing(tmp_path, segments):
    masks = {"gate": {"masks": [[[0, 0], [0.1, 0], [0.1, 0.1], [0, 0.1]]]}}
    with live_site(tmp_path / "data", segments, plugins={"timeout_s": 5}, cameras=masks) as live:
        live.offer(TOTALS, pipeline("stuck", hangs=COUNT), switched("picky", tmp_path / "on", raises=True))
        live.feed()
        live.await_end("totals")
        assert_totals_are_whole(live)
        eventually(lambda: {live.subscription(name).state for name in ("stuck", "picky")} == {"failed"})
        assert "5 s" in live.subscription("stuck").reason
        assert live.subscription("picky").reason.endswith("the switch is off")
        assert live.site.ann.ListSubscriptions(pipeline="picky").subscriptions[0].failed_node == "switched"
        assert not live.client.status().faults

        (tmp_path / "on").touch()
        live.site.ann.RetrySubscription(pipeline="picky", cameras=["gate"])
        live.offer(pipeline("stuck", count=COUNT))
        for name in ("picky", "stuck"):
            live.await_end(name)
        assert times(live.results("stuck")) == EVERY_FRAME
        pictures = live.results("picky")
        assert times(pictures)[:3] == EVERY_FRAME[:3]
        assert all(one.value["corner"] == 0 and one.value["mean"] > 50 for one in pictures)
        assert live.subscription("picky").missed_frames == 0


def test_slow_plugin_holds_up_nothing_and_misses_the_video_that_had_no_room(tmp_path, segments):
    # The second car's arrival is lost too, since the plug-in's node may have read as far as the first.
    room_mb = sum(one.ByteSize() for one in segments if one.time_ms >= START_MS + 7500) / 1e6
    with live_site(tmp_path / "data", segments, pipelines={"backlog_mb": room_mb}) as live:
        live.offer(switched("slow", tmp_path / "on"), pipeline("quick", count=COUNT))
        live.open_stream()
        live.feed()
        live.await_end("quick")
        eventually(lambda: [one.final for one in live.client.sightings()] == [True, True])
        eventually(lambda: live.site.parts.spool.used_bytes == 0)
        assert live.results("slow") == []

        (tmp_path / "on").touch()
        live.await_end("slow")
        assert live.subscription("slow").missed_frames > 0
        assert times(live.results("slow"))[-1] > START_MS + 9000


def test_killed_worker_goes_on_with_its_state_and_doubles_nothing(tmp_path, segments, backend):
    sections = {name: section.model_dump(exclude_defaults=True) for name, section in backend.items()}
    light = {"detector": "background", "count_only": True}
    (config := tmp_path / "site.yaml").write_text(yaml.safe_dump(light | sections))
    command = [*COMMAND, "serve", "worker", "--config", config, "--data", tmp_path, "--listen", "127.0.0.1:0"]
    with live_site(tmp_path, segments, (*PIPELINE, "control"), **light, **backend) as live:
        live.offer(TOTALS)
        with subprocess.Popen(command) as worker:
            try:
                live.feed(until_s=5)
                live.await_results("totals", 20, "total")
                live.feed(until_s=9)
                live.await_results("totals", 30, "count")
            finally:
                worker.kill()
        live.feed()
        with subprocess.Popen(command) as worker:
            try:
                live.await_end("totals")
            finally:
                worker.send_signal(signal.SIGTERM)
        assert worker.returncode == 0
        assert_totals_are_whole(live)
