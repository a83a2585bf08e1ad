import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.ingest.live import video
from roadmesh.ingest.live.clock import StreamClock
from roadmesh.ingest.live.drift import Drift
from roadmesh.v1 import records_pb2 as pb

NOON_US, FRAME_US = 1_772_366_400_000_000, 40_000
# The order in which a group of pictures with B-frames is sent.
ORDER = (0, 4, 2, 1, 3, 8, 6, 5, 7, 9)


def errors_ms(seconds, stamp=lambda us: us, delay=lambda us: 0):
    """How far each frame's time is from when it was filmed, in the order filmed, which must be kept."""
    clock, times_us, now_us = StreamClock(stamp(0), NOON_US), {}, 0
    for sent in range(seconds * 25):
        filmed_us = (sent - sent % 10 + ORDER[sent % 10]) * FRAME_US
        now_us = max(now_us, filmed_us + delay(filmed_us))
        times_us[filmed_us] = clock.time_us(stamp(filmed_us), sent % 10 == 0, NOON_US + now_us)
    in_order = sorted(times_us.items())
    assert all(after[1] // 1000 > before[1] // 1000 for before, after in pairwise(in_order))
    return [(time_us - NOON_US - filmed_us) / 1000 for filmed_us, time_us in in_order]


@settings(max_examples=20)
@given(st.floats(-0.002, 0.002), st.integers(0, 2**32), st.integers(0, 500_000))
def test_drift_is_followed_and_jitter_is_not(drift, seed, jitter_us):
    noise = random.Random(seed)
    errors = errors_ms(300, lambda us: seed + us * (1 + drift), lambda us: jitter_us * noise.random() ** 20)
    assert max(map(abs, errors)) < 50 + jitter_us / 10_000


@settings(max_examples=40)
@given(st.integers(-(10**11), 10**11), st.integers(1, 40))
def test_jump_in_the_timestamps_is_taken_out(jump_us, group):
    errors = errors_ms(90, lambda us: us + (jump_us if us >= group * 10 * FRAME_US else 0))
    assert max(map(abs, errors[-250:])) < 50
    assert max(map(abs, errors)) < 1100


@pytest.mark.parametrize("jump_s", [-0.6, -2, -9, -3600])
def test_jump_back_between_key_frames_costs_no_frame(jump_s):
    assert max(map(abs, errors_ms(30, lambda us: us + jump_s * 1e6 * (us >= 15 * FRAME_US)))) < 400


@pytest.mark.parametrize("speed", [0, 1 / 90, 0.5, 0.9, 1.06, 1.2, 2])
def test_timestamps_at_any_wrong_rate_come_to_the_true_times(speed):
    """At 0 they stand still, and at 1/90 they are milliseconds."""
    clock, filmed_us = StreamClock(0, NOON_US), range(0, 600_000_000, FRAME_US)
    times_us = [clock.time_us(us * speed, us % 2_000_000 == 0, NOON_US + us) - NOON_US for us in filmed_us]
    assert all(after // 1000 > before // 1000 for before, after in pairwise(times_us))
    assert times_us[-250:] == pytest.approx(filmed_us[-250:], abs=20_000)
    assert clock.drift_s == pytest.approx(600 * (speed - 1), rel=0.03)


def test_timestamps_that_start_again_every_few_seconds_keep_their_rate():
    assert max(map(abs, errors_ms(120, lambda us: us % 8_000_000))) < 200


def test_video_that_the_network_held_up_keeps_its_times():
    assert max(map(abs, errors_ms(30, delay=lambda us: max(9_000_000 - us, 0) * (us > 5_000_000)))) < 1


def test_camera_whose_timestamps_stood_still_catches_up():
    errors = errors_ms(40, delay=lambda us: 4_000_000 * (us >= 6_000_000))
    assert errors[0] == 0 and errors[-1] == pytest.approx(4000, abs=50)


def test_clock_that_is_set_back_slows_the_stream_and_never_reverses_it():
    clock = StreamClock(0, NOON_US)
    stamps_us = range(0, 120_000_000, FRAME_US)
    times_us = [
        clock.time_us(us, us % 10**6 == 0, NOON_US + us - 3 * 10**6 * (us > 10**6)) for us in stamps_us
    ]
    assert min(after - before for before, after in pairwise(times_us)) >= 0.94 * FRAME_US
    assert times_us[-1] == pytest.approx(NOON_US + stamps_us[-1] - 3 * 10**6, abs=50_000)


def test_first_packets_have_no_timestamps_and_come_in_a_burst(monkeypatch):
    """A server that begins with its last key frame, two seconds old."""
    now = [NOON_US / 1e6]
    monkeypatch.setattr(video, "time", type("Clock", (), {"time": lambda: now[0]}))

    def packets():
        for number in range(100):
            now[0] = (NOON_US + max(number - 50, 0) * FRAME_US) / 1e6
            yield b"x", None if number < 3 else 777 + number * FRAME_US, number == 0

    segments = video.segments_of(video.Video(pb.SegmentRecord(), packets()), 0, Drift("gate"))
    times_us = [packet.time_us for segment in segments for packet in segment.packets]
    assert times_us == pytest.approx([NOON_US + (number - 50) * FRAME_US for number in range(100)], abs=5)
