"""The page and the log of a real `roadmesh serve`, before and after it has had video."""

import json
import socket
import subprocess
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import cv2
import pytest
import yaml
from grpc import StatusCode

from roadmesh.client import Client
from tests.metrics.pages import Page, documented
from tests.scenes import FPS, film, passing, road
from tests.support import COMMAND, eventually, rows

PLATE, SECONDS, SAMPLE_FPS, LATE_S = "KL482MN", 5, 5, 100
FRAMED = ("decode", "detect", "track", "recognize", "watch", "road")
USERS_TEXT = (PLATE, "stolen-cars", "holiday.mp4", "holiday-camera", "Harbour Road", "hunter2")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    settings = {"detector": "background", "data": "data", "logs": {"format": "json"}}
    (config := folder / "site.yaml").write_text(yaml.safe_dump(settings))
    services = "ingest,decode,detect,track,recognize,index,watch,worker,reid,query,control"
    ports = ["--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"]
    command = [*COMMAND, "serve", services, "--config", config, *ports, "--json"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
        socket.socket() as unused,
    ):
        try:
            clip = film(folder / "holiday.mp4", [passing(PLATE)], SECONDS)
            unused.bind(("127.0.0.1", 0))
            pages = watched(json.loads(process.stdout.readline()), clip, unused.getsockname()[1])
        finally:
            process.terminate()
    return SimpleNamespace(**pages, log=(folder / "log").read_text())


def watched(found, clip, closed_port):
    def once(condition):
        return eventually(lambda: condition(page := Page.at(found["metrics"])) and page)

    fresh = Page.at(found["metrics"])
    with Client(found["address"]) as client:
        client.add_query("stolen-cars", f"SELECT Object FROM Data_stream WHERE Object.plate = '{PLATE}'")
        where = ("--at", "1,2", "--start", "2026-03-01T12:00:00Z", "--server", found["address"])
        assert len(rows("process", clip, "--camera", "holiday-camera", "--private", *where)) == 1
        recorded = once(lambda page: page("spool_used_bytes") == 0)
        url = f"rtsp://admin:hunter2@127.0.0.1:{closed_port}/"
        client.register_camera("gate", url=url, at=(1, 2), name="Harbour Road")
        jpeg, began = cv2.imencode(".jpg", road())[1].tobytes(), datetime.now(UTC) - timedelta(seconds=LATE_S)
        for second in range(0, 16, 2):
            client.push_frame("van", jpeg, time=began + timedelta(seconds=second), at=(1, 2))
        live = once(lambda page: page("capture_to_searchable_seconds_count") and "camera_up{" in page.text)
        client.remove_cameras("gate", force=True)
        removed = once(lambda page: 'roadmesh_camera_up{camera="gate"}' not in page.text)
    return {"fresh": fresh, "recorded": recorded, "live": live, "removed": removed}


def test_the_docs_list_exactly_what_is_exported(run):
    docs, exported = documented(), run.live.described()
    assert exported.keys() == docs.keys()
    for name, (kind, labels) in exported.items():
        assert (kind, docs[name][1] if labels is None else labels) == docs[name], name


def test_a_fresh_process_shows_zeros_for_all_but_cameras(run):
    empty = {name for name, (_, labels) in run.fresh.described().items() if labels is None}
    assert empty == {name for name, (_, labels) in documented().items() if "camera" in labels}
    counted = [s for f in run.fresh.families if f.type != "gauge" for s in f.samples]
    assert [sample for sample in counted if sample.value] == []
    assert run.fresh.values_of("stage") == {*FRAMED, "index"}
    assert run.fresh("faults") == run.fresh("stage_lag_seconds") == 0


def test_a_recording_is_counted_once_by_every_stage(run):
    page, sampled = run.recorded, SECONDS * SAMPLE_FPS
    unchanged = page("stage_frames_total", stage="decode", status="unchanged")
    assert 0 < unchanged < sampled
    for stage in FRAMED:
        assert page("stage_frames_total", stage=stage, status="analysed") == sampled - unchanged
        assert page("stage_frames_total", stage=stage, status="unchanged") == unchanged
        busy_s = page("stage_busy_seconds_total", stage=stage)
        assert 0 < busy_s <= page("stage_stream_seconds_total", stage=stage)
    assert page("unsampled_frames_total") == SECONDS * FPS - sampled
    assert page("stage_batch_size_sum", stage="detect") == sampled + 1  # The end of the stream.
    assert page("stage_records_total", stage="decode", direction="out") == 2 * (sampled + 1)
    assert page("stage_frames_total", status="gap") == page("stage_dead_letters_total") == 0
    assert page("sightings_total") == page("sightings_total", outcome="read") == 1
    assert page("video_seconds_total", status="analysed") == pytest.approx(SECONDS, abs=0.3)
    assert page("model_calls_total", model="text_reader", outcome="ok") > 0
    assert page("model_calls_total", model="detector") == page("model_calls_total", outcome="failed") == 0
    assert page("ingest_bytes_total") > 0


def test_only_live_video_has_a_time_from_capture_to_searchable(run):
    assert run.recorded("capture_to_searchable_seconds_count") == 0
    delays = "capture_to_searchable_seconds"
    assert run.live(f"{delays}_bucket", le="60.0") == 0
    assert run.live(f"{delays}_bucket", le="1800.0") == run.live(f"{delays}_count") > 0


def test_no_text_of_a_user_but_a_camera_s_id_is_on_the_page(run):
    for page in (run.recorded, run.live, run.removed):
        assert [text for text in USERS_TEXT if text in page.text] == []
        assert page.values_of("camera") <= {"gate", "van"}


def test_a_removed_camera_s_series_leave_its_ingest(run):
    assert run.live("camera_up", camera="gate") == run.live("camera_clock_drift_seconds", camera="gate") == 0
    assert run.removed.described()["roadmesh_camera_clock_drift_seconds"][1] is None


def test_a_process_stays_within_its_bound_even_if_every_method_gives_every_code(run):
    possible = len(run.live.values_of("method")) * len(StatusCode)
    assert len([line for line in run.live.text.splitlines() if line[0] != "#"]) + possible <= 4000


def test_the_log_is_json_that_names_the_camera_and_not_its_password(run):
    lines = [json.loads(line) for line in run.log.splitlines()]
    assert all(line["service"].startswith("ingest,") for line in lines)
    assert ("warning", "gate") in {(line["level"], line.get("camera")) for line in lines}
    assert "hunter2" not in run.log
