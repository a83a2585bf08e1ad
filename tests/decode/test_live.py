"""What only a live stream brings: heartbeats, corrupt segments, and no end."""

import random

import pytest

from roadmesh.decode.stage import DecodeStage
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.topics import DEAD_LETTERS, END_OF_STREAM, FRAMES, HEARTBEAT, SEGMENTS, Record
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb
from tests.decode.clips import counting, gaps, of_kind, recording, shown
from tests.ingest.footage import NOON_MS

# Two segments to each key frame: frames 0 to 12, 13 to 19, 20 to 32, and so on.
PLAIN = {"x264-params": "keyint=20:scenecut=0:bframes=0"}


def live(path):
    segments = [record.value for record in RecordingSource([recording(path)]).read(0)][:-1]
    for segment in segments:
        segment.origin.ClearField("name")
    return segments


@pytest.fixture
def segments(tmp_path):
    return live(counting(tmp_path / "a.mp4", 80, options=PLAIN))


def heartbeat(after_ms):
    return SEGMENTS.marker(NOON_MS + after_ms, HEARTBEAT).value


def end(after_ms):
    return SEGMENTS.marker(NOON_MS + after_ms, END_OF_STREAM).value


def in_log(values):
    return [Record(SEGMENTS, str(v.time_ms), v, offset=offset) for offset, v in enumerate(values)]


def fed(stage, records):
    return [record for batch in Worker(stage).feed(records) for record in batch]


def through(*values):
    records = fed(DecodeStage(25), in_log(values))
    order = [(r.time_ms, r.marker.kind) for r in records if r.topic is FRAMES]
    assert order == sorted(set(order))
    return records


def numbers(records):
    assert all(time_ms == 40 * number for time_ms, number in shown(records))
    return [number for _, number in shown(records)]


def reasons(records):
    return [r.value.reason for r in records if r.topic is DEAD_LETTERS]


def garbled(segment):
    for packet in segment.packets:
        packet.data = b"\x7f" * len(packet.data)


def unknown_codec(segment):
    segment.codec = "h999"


def test_no_frame_is_held_back(segments):
    assert numbers(through(segments[0])) == list(range(13))


def test_heartbeat_follows_the_frames_that_wait_to_be_reordered_and_one_gap(tmp_path):
    first = live(of_kind(tmp_path, "h264.mp4"))[0]
    assert len(shown(through(first))) < 12
    records = through(first, heartbeat(441))
    assert (numbers(records), gaps(records)) == (list(range(12)), [441])
    assert records[-1].marker == HEARTBEAT


@pytest.mark.parametrize("resumed", [False, True])
def test_long_silence_is_one_gap(segments, resumed):
    for segment in segments[2:]:
        segment.time_ms += 60_000
        for packet in segment.packets:
            packet.time_us += 60_000_000
    later = [*segments[2:], end(63_200)] if resumed else [end(60_000)]
    records = through(*segments[:2], *map(heartbeat, range(2000, 50_000, 4000)), *later)
    assert (len(shown(records)), gaps(records)) == (80 if resumed else 20, [761])


def test_each_silence_is_a_gap_however_short(segments):
    records = through(*segments[:2], heartbeat(761), *segments[2:4], heartbeat(1561), *segments[4:])
    assert (numbers(records), gaps(records)) == (list(range(80)), [761, 1561])


def test_no_frame_comes_at_or_before_a_heartbeat(segments):
    records = through(*segments[:2], heartbeat(1000), *segments[2:])
    assert (numbers(records), gaps(records)) == ([*range(20), *range(26, 80)], [761])


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg4"])
def test_decoding_starts_and_resumes_at_a_key_frame(tmp_path, codec):
    options = {"g": "20", "bf": "0", "sc_threshold": "1000000000" if codec == "mpeg4" else "0"}
    options |= {"x265-params": "scenecut=0:bframes=0:log-level=none:pools=none"}
    segments = live(counting(tmp_path / "a.mp4", 80, codec=codec, options=options))
    records = through(*segments[1:3], heartbeat(1290), *segments[3:])
    assert (numbers(records), gaps(records)) == ([*range(20, 33), *range(40, 80)], [520, 1281])


@pytest.mark.parametrize("of_a_file", [False, True])
@pytest.mark.parametrize(
    ("spoil", "reason"), [(garbled, "none of its packets is h264 video"), (unknown_codec, "h999")]
)
@pytest.mark.parametrize(("index", "lost"), [(0, range(20)), (2, range(20, 40)), (3, range(33, 40))])
def test_corrupt_segment_is_a_dead_letter_and_a_gap_up_to_the_next_key_frame(
    segments, spoil, reason, index, lost, of_a_file
):
    for segment in segments:
        segment.origin.name = "a.mp4" * of_a_file
    spoil(segments[index])
    records = through(*segments, end(3200))
    assert [found.split(": ")[1] for found in reasons(records)] == [reason]
    assert numbers(records) == [number for number in range(80) if number not in lost]
    assert gaps(records) == [max(40 * lost[0] - 39, 0)]


def test_record_with_no_packets_is_a_dead_letter_and_costs_no_video(segments):
    records = through(segments[0], pb.SegmentRecord(), *segments[1:])
    assert reasons(records) == ["CorruptSegmentError: it has no packets"]
    assert (numbers(records), gaps(records)) == (list(range(80)), [])


def test_corrupt_segment_from_the_future_does_not_stop_the_camera(segments):
    garbled(segments[2])
    segments[2].time_ms += 10**9
    for packet in segments[2].packets:
        packet.time_us += 10**12
    assert numbers(through(*segments)) == [*range(20), *range(40, 80)]


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 5, 10])
def test_resuming_anywhere_among_heartbeats_and_corrupt_segments_changes_nothing(tmp_path, seed):
    chance, values = random.Random(seed), []
    options = {"x264-params": f"keyint=20:scenecut=0:bframes={seed % 3}:open-gop={seed % 2}"}
    for segment in live(counting(tmp_path / "a.mp4", 120, options=options)):
        chance.choice([garbled, unknown_codec, *[id] * 6])(segment)
        last_ms = max(packet.time_us for packet in segment.packets) // 1000 - NOON_MS
        values += [segment, *[heartbeat(last_ms + 1)] * (chance.random() < 0.25)]
    records, stage, outputs, saves = in_log([*values, end(4800)]), DecodeStage(25), [], []

    def made(stage, records):
        return [(r.topic, r.value) for r in fed(stage, records) if r.topic is not DEAD_LETTERS]

    for record in records:
        outputs.append(made(stage, [record]))
        saves.append((stage.snapshot(), stage.replay_from()))
    for done, (snapshot, replay) in enumerate(saves[:-1], 1):
        (resumed := DecodeStage(25)).restore(snapshot)
        again = [] if replay is None else [r for r in records[replay:done] if r.marker is None]
        assert made(resumed, again + records[done:]) == sum(outputs[done:], []), done  # noqa: RUF017


@pytest.mark.parametrize("spoil", [id, garbled, unknown_codec])
@pytest.mark.parametrize("key_frames", ["1", "infinite"])
def test_replay_stays_short_with_no_key_frame_and_with_nothing_to_decode(tmp_path, spoil, key_frames):
    options = {"x264-params": f"keyint={key_frames}:scenecut=0:bframes=0"}
    segments = live(counting(tmp_path / "a.mp4", 200, fps=1, options=options))
    for segment in segments[3:]:
        spoil(segment)
    fed(stage := DecodeStage(0.5), in_log(segments))
    assert stage.replay_from() is None or stage.replay_from() >= 80
