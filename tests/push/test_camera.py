import signal
import subprocess
from contextlib import closing
from functools import partial

import pytest

from loadtest.rtsp import Publisher
from roadmesh.config.ingest import Ingest as Settings
from roadmesh.ingest.live.cameras import LiveCameras
from roadmesh.ingest.spool import Spool
from roadmesh.push.device import open_device
from roadmesh.runtime.health import Health
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.decode.clips import of_kind
from tests.ingest.live.rig import (
    PLENTY,
    Ingest,
    assert_in_order,
    decode,
    fresh,
    packets,
    runs,
    spooled,
    story,
    until,
)
from tests.support import COMMAND, refusal


def test_camera_is_pushed_through_an_outage_of_the_server_with_no_gap(mediamtx, tmp_path):
    url, ingest, errors = mediamtx.rtsp_url(fresh()), Ingest(tmp_path / "server"), tmp_path / "errors"
    with ingest:
        pass
    options = ["--server", ingest.address, "--camera", "van", "--at", "50,8", "--data", tmp_path / "client"]
    with (
        Publisher(of_kind(tmp_path, "h264.mp4", 48), url, loop=True),
        errors.open("w") as log,
        subprocess.Popen([*COMMAND, "push", url, *options], stderr=log) as push,
    ):
        try:
            with ingest:
                until(lambda: spooled(ingest.spool))
                before = len(spooled(ingest.spool))
            until(lambda: errors.read_text().rpartition("sending: ")[2].count("cannot be reached"))
            with ingest:
                until(lambda: len(spooled(ingest.spool)) > before + 4)
                push.send_signal(signal.SIGINT)
                assert push.wait(60) == 0
                (segments,) = ingest.by_stream()
        finally:
            push.kill()
    assert story(segments) == "ve"
    assert_in_order(segments)
    assert len(runs(segments[:-2], 48)) == 1
    assert "Traceback" not in errors.read_text()


def test_raw_frames_are_encoded(tmp_path):
    """From FFmpeg's test pattern, which it offers as a device."""
    source = "testsrc=size=97x65:rate=30,format=yuyv422,realtime"
    with Spool(tmp_path, PLENTY) as spool:
        with closing(LiveCameras(spool, Health(), Settings(), partial(open_device, driver="lavfi"))) as live:
            live.set({"usb": CameraRecord(id="usb", url=source, position={"lat": 50, "lon": 8})})
            until(lambda: len(spooled(spool)) > 1)
        segments = spooled(spool)
    assert_in_order(segments)
    pictures, sent = [frame.pixels for frame in decode(segments)], packets(segments)
    assert len(pictures) == len(sent) > 5 * sum(packet.key_frame for packet in sent)
    assert (segments[0].codec, pictures[0].shape) == ("h264", (64, 96, 3))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing", "--at", "1,2"], "missing is not a folder, a video device or an rtsp:// address"),
        (["http://admin:hunter2@127.0.0.1/a", "--camera", "a"], "must begin with rtsp://"),
        (["/dev/null"], "no position"),
    ],
)
def test_bad_source_is_refused(tmp_path, arguments, cause):
    message = refusal("push", *arguments, "--server", "127.0.0.1:1", "--data", tmp_path, timeout=60)
    assert cause in message and "hunter2" not in message
