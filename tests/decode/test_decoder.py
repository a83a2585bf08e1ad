"""From a file to pictures: the right ones, upright, at the right times, whatever is wrong with it."""

import random
import shutil
from fractions import Fraction

import numpy as np
import pytest

from roadmesh.decode.stage import DecodeStage
from roadmesh.domain.errors import InputError
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.topics import DEAD_LETTERS, END_OF_STREAM, FRAME_INFO
from roadmesh.runtime.worker import Worker
from tests.decode.clips import (
    CORNER_BGR,
    KINDS,
    SIZE,
    counting,
    decoded,
    film,
    frames,
    gaps,
    numbered,
    of_kind,
    packets_of,
    recording,
    restamp,
    shown,
    spoil,
)
from tests.ingest.footage import NOON_MS


def at_their_times(numbers):
    return [(40 * number, number) for number in numbers]


def only_corrupt_segments_failed(records):
    return all(r.value.reason.startswith("CorruptSegmentError") for r in records if r.topic is DEAD_LETTERS)


@pytest.mark.parametrize("kind", KINDS)
def test_every_frame_comes_at_its_time_in_its_size_and_colour(tmp_path, kind):
    records = decoded(recording(of_kind(tmp_path, kind)))
    assert shown(records) == at_their_times(range(50))
    assert gaps(records) == []
    columns, rows = KINDS[kind].get("size", SIZE)
    assert {(r.value.columns, r.value.rows) for r in frames(records, FRAME_INFO)} == {(columns, rows)}
    pixels = frames(records)[-1].pixels
    assert (pixels.shape, pixels.dtype) == ((rows, columns, 3), np.uint8)
    assert pixels[10, 10].tolist() == pytest.approx(CORNER_BGR, abs=8)


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_rotated_video_comes_upright(tmp_path, turns, suffix):
    stored = [np.rot90(numbered(number), -turns) for number in range(5)]
    records = decoded(recording(film(tmp_path / f"a.{suffix}", stored, rotation_deg=90 * turns)))
    assert shown(records) == at_their_times(range(5))
    info = frames(records, FRAME_INFO)[0].value
    assert (info.columns, info.rows) == SIZE


@pytest.mark.parametrize("turns", range(4))
def test_mirrored_video_comes_the_right_way_round(tmp_path, turns):
    stored = [np.rot90(numbered(number)[:, ::-1], -turns) for number in range(5)]
    path = film(tmp_path / "a.mp4", stored, rotation_deg=90 * turns, mirrored=True)
    assert shown(decoded(recording(path))) == at_their_times(range(5))


@pytest.mark.parametrize(
    ("aspect", "rotation_deg", "size"),
    [
        ("4/3", 0, (128, 64)),
        ("1/2", 0, (96, 128)),
        ("4/3", 90, (64, 128)),
        ("12/11", 0, SIZE),
        ("9", 0, SIZE),
    ],
)
def test_squeezed_side_is_stretched(tmp_path, aspect, rotation_deg, size):
    path = counting(tmp_path / "a.mp4", 2, pixel_aspect=Fraction(aspect), rotation_deg=rotation_deg)
    records = decoded(recording(path))
    info = frames(records, FRAME_INFO)[0].value
    assert frames(records)[0].pixels.shape[1::-1] == (info.columns, info.rows) == size


def test_program_stream_that_times_only_some_frames_keeps_their_order(tmp_path):
    assert shown(decoded(recording(counting(tmp_path / "a.vob", 200)))) == at_their_times(range(200))


def test_rotation_is_found_though_the_first_frames_are_damaged(tmp_path):
    stored = [np.rot90(numbered(number)) for number in range(24)]
    records = decoded(recording(spoil(film(tmp_path / "a.mp4", stored, rotation_deg=270), 0, 2)))
    assert shown(records) == at_their_times(range(12, 24))
    assert gaps(records) == [0]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_variable_frame_rate_keeps_each_frames_time(tmp_path, suffix):
    times_ms = np.cumsum([0, *[40, 40, 120, 1500, 80, 2500] * 8]).tolist()
    path = counting(tmp_path / f"a.{suffix}", len(times_ms), times_ms=times_ms)
    assert shown(decoded(recording(path))) == list(zip(times_ms, range(len(times_ms)), strict=True))


@pytest.mark.parametrize("size", [(2, 2), (640, 2), (2, 640)])
def test_picture_of_any_shape_is_decoded(tmp_path, size):
    noise = np.random.default_rng(1).integers(0, 255, (4, size[1], size[0], 3), np.uint8)
    records = decoded(recording(film(tmp_path / "a.mp4", noise)))
    assert [r.pixels.shape[1::-1] for r in frames(records)] == [size] * 4


def test_size_may_change_inside_a_file(tmp_path):
    parts = counting(tmp_path / "a.h264", 12), counting(tmp_path / "b.h264", 12, first=12, size=(128, 48))
    (path := tmp_path / "both.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    records = decoded(recording(path))
    assert shown(records) == at_their_times(range(24))
    assert [r.value.columns for r in frames(records, FRAME_INFO)] == [96] * 12 + [128] * 12


@pytest.mark.parametrize(
    "kind", ["h264.mkv", "h264.flv", "fragmented.mp4", "b-frames.avi", "mjpeg.avi", "vp9.webm"]
)
def test_truncated_file_gives_every_whole_frame_and_a_gap_up_to_the_next_file(tmp_path, kind):
    path = of_kind(tmp_path, kind)
    data, at = path.read_bytes(), 0
    for packet in packets_of(path)[:38]:
        at = data.index(packet, at) + len(packet)
    path.write_bytes(data[: at - len(packet) // 2])
    records = decoded(recording(path), recording(counting(tmp_path / "next.mp4", 5, first=150), 6000))
    assert shown(records) == at_their_times([*range(37), *range(150, 155)])
    assert gaps(records) == [36 * 40 + 1]


@pytest.mark.parametrize(
    "kind", ["h264.mp4", "h264.mkv", "hevc.mp4", "h264.avi", "b-frames.avi", "mjpeg.avi", "vp9.webm"]
)
def test_damaged_packets_are_a_gap_and_later_frames_keep_their_times(tmp_path, kind):
    records = decoded(recording(spoil(of_kind(tmp_path, kind, 80), 16, 18)))
    assert shown(records)[:12] == at_their_times(range(12))
    assert shown(records)[-32:] == at_their_times(range(48, 80))
    assert 12 * 40 <= gaps(records)[0] <= 20 * 40
    assert only_corrupt_segments_failed(records)


def test_decoder_recovers_from_several_faults_in_one_packet(tmp_path):
    segments = list(RecordingSource([recording(of_kind(tmp_path, "vp9.webm", 80))]).read(0))
    for packet in segments[1].value.packets:
        packet.data = b"\x7f" * 30 + bytes([0xC2, 10, 10, 10, 0xC2])  # A superframe of three bad frames.
    records = [record for batch in Worker(DecodeStage(25)).feed(segments) for record in batch]
    assert shown(records)[-32:] == at_their_times(range(48, 80))


def test_damage_shorter_than_a_sampling_interval_is_no_gap(tmp_path):
    records = decoded(recording(spoil(of_kind(tmp_path, "mjpeg.avi"), 10, 2)), sample_fps=5)
    assert shown(records) == at_their_times([0, 5, 12, *range(15, 50, 5)])
    assert gaps(records) == []


def test_damage_up_to_the_end_is_a_gap(tmp_path):
    records = decoded(recording(spoil(of_kind(tmp_path, "mjpeg.avi", 320), 20, 300)))
    assert (shown(records), gaps(records)) == (at_their_times(range(20)), [19 * 40 + 1])


def test_raw_stream_that_begins_between_key_frames_keeps_its_times(tmp_path):
    path = of_kind(tmp_path, "raw.h264")
    path.write_bytes(b"".join(packets_of(path)[5:]))
    assert shown(decoded(recording(path))) == [(40 * (number - 5), number) for number in range(12, 50)]


@pytest.mark.parametrize("by_s", [-3600, -5, 5, 3600])
@pytest.mark.parametrize("wild", [range(20, 21), range(24, 25), range(24, 48)], ids=["one", "key", "run"])
def test_damaged_timestamps_cost_only_their_own_frames(tmp_path, by_s, wild):
    whole = counting(
        tmp_path / "a.ts", 80, muxing={"output_ts_offset": "4000"}, options={"bf": "0", "g": "12"}
    )
    path = restamp(shutil.copy(whole, tmp_path / "b.ts"), wild.start, by_s, wild.stop)
    assert recording(path).duration_ms == recording(whole).duration_ms
    records = decoded(recording(path))
    assert shown(records) == at_their_times(number for number in range(80) if number not in wild)


@pytest.mark.parametrize(
    "kind", ["h264.ts", "h264.flv", "fragmented.mp4", "raw.hevc", "uncompressed.avi", "vp9.webm"]
)
def test_random_damage_never_stops_the_stream_or_turns_time_back(tmp_path, kind):
    whole, chance, read = of_kind(tmp_path, kind, 36).read_bytes(), random.Random(kind), 0
    for _ in range(8):
        data = bytearray(whole[: chance.randrange(len(whole) * 3 // 4, len(whole))])
        for _ in range(chance.choice([1, 8])):
            at, length = chance.randrange(len(data) // 2, len(data)), chance.choice([1, 8, 200])
            data[at : at + length] = chance.randbytes(length)
        (tmp_path / kind).write_bytes(data)
        try:
            records = decoded(recording(tmp_path / kind))
        except InputError:
            continue
        times_ms = [record.time_ms for record in frames(records)]
        assert times_ms == sorted(set(times_ms))
        assert times_ms[0] == NOON_MS
        assert records[-1].marker == END_OF_STREAM
        assert only_corrupt_segments_failed(records)
        read += 1
    assert read >= 4
