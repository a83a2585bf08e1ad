import os
from dataclasses import replace

import av
import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.places import FixedPlace, MovingPlace
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.topics import END_OF_STREAM
from tests.decode.clips import KINDS, counting, of_kind, packets_of, recording
from tests.ingest.footage import NOON_MS


def read(*recordings, offset=0):
    return list(RecordingSource(recordings).read(offset))


def times_ms(records):
    return sorted(p.time_us // 1000 - NOON_MS for r in records for p in r.value.packets if not p.hidden)


@pytest.mark.parametrize("kind", KINDS)
def test_every_packet_is_passed_on_untouched_in_segments_of_half_a_second(tmp_path, kind):
    path = of_kind(tmp_path, kind)
    *records, end = read(recording(path))
    assert [packet.data for r in records for packet in r.value.packets] == packets_of(path)
    assert times_ms(records) == list(range(0, 2000, 40))
    assert (end.marker, end.time_ms) == (END_OF_STREAM, NOON_MS + 2000)
    for record in records:
        packets = record.value.packets
        assert max(p.time_us for p in packets) - min(p.time_us for p in packets) < 500_000
        assert packets[0].key_frame or not any(p.key_frame for p in packets)
        assert record.key == str(record.time_ms)
        assert (record.value.origin.name, record.value.origin.offset_ms) == (kind, record.time_ms - NOON_MS)


def test_long_run_between_key_frames_is_cut_too(tmp_path):
    path = counting(tmp_path / "a.mp4", options={"x264-params": "keyint=500:scenecut=0:bframes=0"})
    assert [len(r.value.packets) for r in read(recording(path))[:-1]] == [13, 13, 13, 11]


def test_each_packet_has_the_position_of_its_own_time(tmp_path):
    drive = MovingPlace.through([(NOON_MS, 50, 8), (NOON_MS + 2000, 50.002, 8)])
    packets = [p for r in read(recording(counting(tmp_path / "a.mp4"), place=drive)) for p in r.value.packets]
    expected = [50 + (packet.time_us / 1000 - NOON_MS) / 1e6 for packet in packets]
    assert [packet.position.lat for packet in packets] == pytest.approx(expected, abs=1e-9)
    assert len(packets) == 50


def test_joined_files_are_one_stream_with_one_end(tmp_path):
    first, second = recording(counting(tmp_path / "a.mp4")), recording(counting(tmp_path / "b.ts"), 2000)
    records = read(first, second)
    assert times_ms(records) == list(range(0, 4000, 40))
    assert [r.time_ms for r in records if r.marker] == [NOON_MS + 4000]
    offsets = [record.offset for record in records]
    assert offsets == sorted(set(offsets))
    assert records[: len(read(first)) - 1] == read(first)[:-1]


def test_resuming_in_a_later_file_does_not_open_the_earlier(tmp_path):
    both = recording(counting(tmp_path / "a.mp4")), recording(counting(tmp_path / "b.mkv"), 2000)
    rest = read(*both)[-3:]
    both[0].path.unlink()
    assert [r for r in read(*both, offset=rest[0].offset) if r.offset >= rest[0].offset] == rest


def test_stream_follows_the_content_and_lineage_the_time_and_place(tmp_path):
    one = recording(counting(tmp_path / "a.mp4", 5))

    def differs(**changes):
        before, after = RecordingSource([one]), RecordingSource([replace(one, **changes)])
        return before.stream != after.stream, before.lineage != after.lineage

    assert differs(path=tmp_path / "moved.mp4") == (False, False)
    assert differs(id="other") == (True, False)
    assert differs(start_ms=0) == differs(place=FixedPlace(1, 2)) == (False, True)


def test_time_runs_on_where_files_were_joined_byte_by_byte(tmp_path):
    (path := tmp_path / "all.ts").write_bytes(counting(tmp_path / "a.ts").read_bytes() * 3)
    assert times_ms(read(recording(path))) == list(range(0, 6000, 40))


def test_trimmed_clip_keeps_the_frames_before_its_start_hidden(tmp_path):
    with av.open(counting(tmp_path / "a.mp4")) as whole, av.open(tmp_path / "b.mp4", "w") as trimmed:
        stream = trimmed.add_stream_from_template(whole.streams.video[0])
        for packet in (packet for packet in whole.demux() if packet.size):
            packet.pts, packet.dts = packet.pts - 5 * packet.duration, packet.dts - 5 * packet.duration
            packet.stream = stream
            trimmed.mux(packet)
    records = read(recording(tmp_path / "b.mp4"))
    assert times_ms(records) == list(range(0, 1800, 40))
    assert sum(packet.hidden for r in records for packet in r.value.packets) == 5


def test_absurd_packet_size_ends_the_file_and_not_the_run(tmp_path):
    data = bytearray(counting(path := tmp_path / "a.mp4").read_bytes())
    at = data.rindex(b"stsz") + 16 + 4 * 47
    data[at : at + 4] = b"\x3f\xff\xff\xff"
    whole = recording(path)
    path.write_bytes(data)
    assert len(times_ms(read(whole))) == 47


def test_name_that_is_not_utf_8_is_read(tmp_path):
    path = counting(tmp_path / "a.mp4", 5).rename(tmp_path / os.fsdecode(b"stra\xdfe.mp4"))
    assert read(recording(path))[0].value.origin.name == "stra?e.mp4"


@pytest.mark.parametrize("begun", [False, True])
def test_file_that_has_gone_stops_the_run_rather_than_end_the_stream(tmp_path, begun):
    path = counting(tmp_path / "a.mp4")
    records = RecordingSource([recording(path)]).read(0)
    if begun:
        next(records)
    path.unlink()
    with pytest.raises(UnavailableError, match=r"a\.mp4 can no longer be read"):
        list(records)
