"""DALI's real operators against PyAV. H.264 and HEVC need a GPU."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

from loadtest.gpu import final_sightings, through
from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.decode import decode_stage
from roadmesh.decode.intervals import MOST_PACKETS
from roadmesh.decode.remux import remux
from roadmesh.decode.stage import DecodeStage
from roadmesh.domain.arrays import on_host
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.embedded.stages import VISION, vision_stages
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.topics import FRAME_INFO
from tests import scenes
from tests.decode.clips import (
    KINDS,
    counting,
    decoded,
    film,
    frames,
    gaps,
    numbered,
    of_kind,
    recording,
    shown,
)
from tests.decode.test_live import end, fed, garbled, heartbeat, in_log, live, numbers, reasons, unknown_codec
from tests.gpu import DEVICES, arrays_on

ON_ANY = ["vp9.webm", "vp8.webm", "mjpeg.avi"]
ON_GPU = ["h264.mp4", "h264.ts", "hevc.mp4"]
VP9 = KINDS["vp9.webm"]
SIZE = (256, 160)  # NVDEC takes no smaller pictures than 144 pixels a side.
CASES = [("cpu", kind) for kind in ON_ANY]
CASES += [pytest.param("cuda", kind, marks=pytest.mark.cuda) for kind in ON_ANY + ON_GPU]
# x265 makes open GOPs unless it is told not to.
CLOSED = {
    "hevc.mp4": {"options": {"x265-params": KINDS["hevc.mp4"]["options"]["x265-params"] + ":open-gop=0"}}
}


def dali(device, sample_fps=25):
    arrays_on(device)
    return decode_stage(Config(decoder="dali", device=device, sample_fps=sample_fps))


def clip(folder, kind, count=50):
    return counting(folder / kind, count, size=SIZE, **{"options": {}} | KINDS[kind] | CLOSED.get(kind, {}))


def segments_of(path):
    return list(RecordingSource([recording(path)]).read(0))


@pytest.mark.parametrize("sample_fps", [25, 7])
@pytest.mark.parametrize(("device", "kind"), CASES)
def test_frames_and_their_times_are_pyavs(tmp_path, device, kind, sample_fps):
    stage, path = dali(device, sample_fps), clip(tmp_path, kind)
    ours, theirs = fed(stage, segments_of(path)), decoded(recording(path), sample_fps=sample_fps)
    assert len(shown(ours)) == 2 * sample_fps
    assert shown(ours) == shown(theirs)
    assert [r.value for r in frames(ours, FRAME_INFO)] == [r.value for r in frames(theirs, FRAME_INFO)]
    for one, other in zip(frames(ours), frames(theirs), strict=True):
        assert isinstance(one.pixels.array, arrays_on(device).ndarray)
        assert cv2.absdiff(one.pixels[:], other.pixels).mean() < 3


@pytest.mark.cuda
@pytest.mark.parametrize("kind", ["open-gop.mp4", "hevc.mp4"])
def test_open_gop_costs_only_the_frames_that_lead_a_key_frame(tmp_path, kind):
    path = counting(tmp_path / kind, 50, size=SIZE, **KINDS[kind])
    found = numbers(fed(dali("cuda"), segments_of(path)))
    assert set(found) >= {number for number in range(50) if number % 12 < 9}


@pytest.mark.parametrize("kind", ["h264.mp4", "hevc.mp4", "b-frames.avi"])
@pytest.mark.parametrize(("suffix", "has_extradata"), [("mp4", True), ("ts", True), ("ts", False)])
def test_remuxed_packets_decode_alone(tmp_path, kind, suffix, has_extradata):
    first = segments_of(counting(tmp_path / f"a.{suffix}", 12, **KINDS[kind]))[0].value
    if not has_extradata:
        first.ClearField("extradata")
    (path := tmp_path / "alone.mkv").write_bytes(remux(first, first.packets))
    assert numbers(decoded(recording(path))) == list(range(12))


@pytest.mark.parametrize("device", DEVICES)
def test_rotated_video_comes_upright(tmp_path, device):
    stored = [np.rot90(numbered(number, SIZE), -1) for number in range(5)]
    records = fed(dali(device), segments_of(film(tmp_path / "a.mkv", stored, rotation_deg=90, **VP9)))
    assert numbers(records) == list(range(5))
    assert {(r.value.columns, r.value.rows) for r in frames(records, FRAME_INFO)} == {SIZE}


@pytest.mark.parametrize("device", DEVICES)
def test_resized_frame_is_close_to_opencvs(tmp_path, device):
    frame = frames(fed(dali(device), segments_of(clip(tmp_path, "vp9.webm", 5))))[3].pixels
    expected = cv2.resize(frame[:], (100, 70), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(on_host(frame.resized((100, 70))), expected).mean() < 1


@pytest.fixture
def segments(tmp_path):
    options = {"g": "20", "cpu-used": "8"}
    return live(counting(tmp_path / "a.webm", 80, size=SIZE, codec="libvpx-vp9", options=options))


@pytest.mark.parametrize("device", DEVICES)
def test_resuming_anywhere_gives_the_same_frames(segments, device):
    records = in_log([*segments[1:5], heartbeat(2090), *segments[5:], end(3200)])
    stage, outputs, saves = dali(device), [], []
    for record in records:
        outputs.append(fed(stage, [record]))
        saves.append((stage.snapshot(), stage.replay_from()))
    whole = [record for output in outputs for record in output]
    assert (numbers(whole), gaps(whole)) == ([*range(20, 53), *range(60, 80)], [520, 2081])
    for done, (snapshot, replay) in enumerate(saves[:-1], 1):
        (resumed := dali(device)).restore(snapshot)
        rest = fed(resumed, records[done if replay is None else replay :])
        expected = [record for output in outputs[done:] for record in output]
        assert (shown(rest), [r.value for r in rest]) == (shown(expected), [r.value for r in expected]), done


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("spoil", [garbled, unknown_codec])
@pytest.mark.parametrize("index", [2, 3])
def test_corrupt_segment_is_a_dead_letter_and_a_gap(segments, device, spoil, index):
    spoil(segments[index])
    records = fed(dali(device), in_log([*segments, end(3200)]))
    kept = 20 if index == 2 else 33
    assert (numbers(records), gaps(records)) == ([*range(kept), *range(40, 80)], [40 * kept - 39])
    assert len(reasons(records)) == 1


@pytest.mark.parametrize(("index", "lost"), [(2, range(20, 40)), (6, range(60, 80))])
def test_interval_with_a_damaged_packet_is_a_gap(segments, index, lost):
    segments[index].packets[5].data = b"\x7f" * 20
    records = fed(dali("cpu"), in_log([*segments, end(3200)]))
    assert numbers(records) == [number for number in range(80) if number not in lost]
    assert gaps(records) == [pytest.approx(40 * lost[0], abs=40)]


def test_endless_interval_is_cut_off_with_the_reason(tmp_path):
    options = {"g": "9999", "cpu-used": "8", "deadline": "realtime"}
    path = film(tmp_path / "a.webm", [numbered(0)] * (MOST_PACKETS + 60), codec="libvpx", options=options)
    records = fed(dali("cpu", 1), segments_of(path))
    assert reasons(records) == ["CorruptSegmentError: DALI needs a key frame at least every 600 frames"]
    assert len(gaps(records)) == 1


def test_codec_that_dali_lacks_stops_the_camera_and_names_the_way_out(tmp_path):
    with pytest.raises(UnavailableError, match=r"DALI on the CPU cannot decode h264.*decoder: pyav"):
        fed(dali("cpu"), segments_of(of_kind(tmp_path, "h264.mp4")))


def test_decoder_is_part_of_the_lineage():
    assert dali("cpu").parameters() != decode_stage(Config(sample_fps=25)).parameters()


@pytest.mark.parametrize(("missing", "device"), [("nvidia.dali", "cpu"), ("cupy", "cuda")])
def test_missing_library_is_an_error(missing, device):
    script = (
        f"import sys; sys.modules[{missing!r}] = None\n"
        "from roadmesh.config import Config; from roadmesh.decode import decode_stage\n"
        f"decode_stage(Config(decoder='dali', device={device!r}))"
    )
    last_line = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "InputError" in last_line
    assert "roadmesh[export,gpu]" in last_line


def test_missing_gpu_is_an_error():
    try:
        stage = decode_stage(Config(decoder="dali", device="cuda"))
    except InputError as error:
        assert "CuPy" in str(error)
    else:
        assert stage.parameters()["arrays"] == "cupy"


@pytest.mark.parametrize(
    ("device", "decoder"),
    [("cpu", "dali"), *(pytest.param("cuda", name, marks=pytest.mark.cuda) for name in ("dali", "pyav"))],
)
def test_sightings_are_those_of_pyav_on_the_host(tmp_path, default_models, device, decoder):
    stage = dali(device, 5) if decoder == "dali" else DecodeStage(5, arrays_on(device))
    cars = [scenes.passing("KX57ABE"), scenes.passing("MD19TRU", 4, paint=scenes.BLUE)]
    pictures = [scenes.road() for _ in range(75)]
    for number, picture in enumerate(pictures):
        for car in cars:
            car.draw(picture, number / scenes.FPS)
    options = {"g": "20", "cpu-used": "8", "deadline": "realtime", "crf": "12", "b": "2M"}
    path = film(tmp_path / "a.webm", pictures, fps=scenes.FPS, codec="libvpx-vp9", options=options)
    config = Config(detector=BACKGROUND_DETECTOR)
    ours, theirs = (
        final_sightings(
            through([first, *vision_stages(config, default_models, "", VISION[1:])], segments_of(path))
        )
        for first in (stage, DecodeStage(5))
    )
    assert [(s.plate, s.color) for s in theirs] == [("KX57ABE", "red"), ("MD19TRU", "blue")]
    for one, other in zip(ours, theirs, strict=True):
        assert (one.plate, one.color, one.direction) == (other.plate, other.color, other.direction)
        assert abs(one.first_seen_ms - other.first_seen_ms) <= 200
        assert abs(one.last_seen_ms - other.last_seen_ms) <= 200
        assert one.crop
