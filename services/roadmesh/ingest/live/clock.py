"""A connection's own timestamps as UTC."""

from collections import deque
from math import inf
from statistics import median

_JUMP_US = 1_000_000
_WINDOW_US = 5_000_000
_STEP_US = 2_000_000
_MOST_SLEW = 0.05
_LEAST_INTERVAL_US = 1000  # Records are keyed by the millisecond.
_STILL_US = 2000  # No camera films at this interval.
# A B-frame is shown between the two latest frames. One more allows for fields that are sent apart.
_FRONT_FRAMES = 3
_PACE_WINDOWS = 5
_LEAST_PACE = 0.1


class _Pace:
    """This machine's seconds for each of the camera's. Some stamp 25 frames a second, whatever they send."""

    def __init__(self) -> None:
        self._paces = deque([1.0] * _PACE_WINDOWS, _PACE_WINDOWS)
        self._before: tuple[float, float] | None = None
        self._least_offset_us = inf

    def note(self, offset_us: float) -> None:
        """A packet's arrival, less its timestamp."""
        self._least_offset_us = min(self._least_offset_us, offset_us)

    def skip_window(self) -> None:
        self._before, self._least_offset_us = None, inf

    def close_window(self, stamp_us: float) -> float:
        """One hold-up spoils a window or two, and so does not move the median."""
        if self._before:
            self._paces.append(1 + (self._least_offset_us - self._before[1]) / (stamp_us - self._before[0]))
        self._before, self._least_offset_us = (stamp_us, self._least_offset_us), inf
        pace = median(self._paces)
        return 1.0 if abs(pace - 1) < _MOST_SLEW / 2 else max(pace, _LEAST_PACE)


class StreamClock:
    """Keeps the camera's spacing of frames, and follows this machine's clock over time.

    The network only ever delays a packet, so the least delay in a window of time says how the clocks differ.
    The rate is changed only at key frames, since B-frames must keep their order.
    """

    def __init__(self, stamp_us: float, utc_us: float) -> None:
        self._base_stamp_us, self._base_utc_us, self._rate = stamp_us, utc_us, 1.0
        self._latest_stamp_us, self._latest_us = stamp_us - 2 * _STILL_US, utc_us - _LEAST_INTERVAL_US
        self._window_end_us, self._least_delay_us = stamp_us + _WINDOW_US, inf
        self._first_offset_us = stamp_us - utc_us
        # The times of the last packets that were later than all before. An open GOP begins before its first.
        self._front_us = deque([utc_us - 10 * _JUMP_US], _FRONT_FRAMES)
        self._pace, self._was_still = _Pace(), False

    @property
    def drift_s(self) -> float:
        """What the camera's clock has gained on this machine's, and has been corrected."""
        return (self._base_stamp_us - self._base_utc_us - self._first_offset_us) / 1e6

    def time_us(self, stamp_us: float | None, is_key: bool, now_us: float) -> int:
        """For each packet in turn. A key frame is always later than all before it."""
        is_still = stamp_us is not None and abs(stamp_us - self._latest_stamp_us) < _STILL_US
        was_still, self._was_still = self._was_still, is_still
        if stamp_us is None or (is_still and not was_still):
            self._latest_us += _LEAST_INTERVAL_US
            return int(self._latest_us)
        time_us = self._base_utc_us + (stamp_us - self._base_stamp_us) * self._rate
        step_us, delay_us = stamp_us - self._latest_stamp_us, now_us - time_us
        self._pace.note(now_us - stamp_us)
        # After a pause in the video the timestamps leap too, but then they are not ahead of the clock.
        leapt = step_us > _JUMP_US and delay_us < -_JUMP_US
        fell = step_us <= 0 if is_key else time_us <= self._front_us[0]
        if leapt or fell or is_still:
            self._pace.skip_window()
            time_us = self._rebase(stamp_us, now_us, 1.0)
        elif is_key and stamp_us >= self._window_end_us:
            error_us, pace = min(self._least_delay_us, delay_us), self._pace.close_window(stamp_us)
            if error_us > _STEP_US:
                time_us = self._rebase(stamp_us, time_us + error_us, pace)
            else:
                slew = error_us / (2 * pace * (stamp_us - self._base_stamp_us))
                slew = max(-_MOST_SLEW, min(slew, _MOST_SLEW))
                time_us = self._rebase(stamp_us, time_us, pace * (1 + slew))
        elif is_key and time_us < self._latest_us + _LEAST_INTERVAL_US:
            time_us = self._rebase(stamp_us, time_us, self._rate)
        elif delay_us < self._least_delay_us:
            self._least_delay_us = delay_us
        if time_us > self._latest_us:
            self._latest_stamp_us, self._latest_us = stamp_us, time_us
            self._front_us.append(time_us)
        return int(time_us)

    def _rebase(self, stamp_us: float, utc_us: float, rate: float) -> float:
        self._base_stamp_us, self._rate = stamp_us, rate
        self._base_utc_us = max(utc_us, self._latest_us + _LEAST_INTERVAL_US)
        self._window_end_us, self._least_delay_us = stamp_us + _WINDOW_US, inf
        return self._base_utc_us
