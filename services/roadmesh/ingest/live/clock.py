"""A connection's own timestamps as UTC."""

from math import inf

_JUMP_US = 1_000_000
_WINDOW_US = 5_000_000
_STEP_US = 2_000_000
_MOST_SLEW = 0.05
_LEAST_INTERVAL_US = 1000  # Records are keyed by the millisecond.


class StreamClock:
    """Keeps the camera's spacing of frames, and follows this machine's clock over time.

    The network only ever delays a packet, so the least delay in a window of time says how the clocks differ.
    The rate is changed only at key frames, since B-frames must keep their order.
    """

    def __init__(self, stamp_us: float, utc_us: float) -> None:
        self._base_stamp_us, self._base_utc_us, self._rate = stamp_us, utc_us, 1.0
        self._latest_stamp_us, self._latest_us = stamp_us - _LEAST_INTERVAL_US, utc_us - _LEAST_INTERVAL_US
        self._window_end_us, self._least_delay_us = stamp_us + _WINDOW_US, inf
        self._first_offset_us = stamp_us - utc_us

    @property
    def drift_s(self) -> float:
        """What the camera's clock has gained on this machine's, and has been corrected."""
        return (self._base_stamp_us - self._base_utc_us - self._first_offset_us) / 1e6

    def time_us(self, stamp_us: float | None, is_key: bool, now_us: float) -> int:
        """For each packet in turn. A key frame is always later than all before it."""
        if stamp_us is None:
            self._latest_us += _LEAST_INTERVAL_US
            return int(self._latest_us)
        time_us = self._base_utc_us + (stamp_us - self._base_stamp_us) * self._rate
        step_us, delay_us = stamp_us - self._latest_stamp_us, now_us - time_us
        # After a pause in the video the timestamps leap too, but then they are not ahead of the clock.
        leapt = step_us > _JUMP_US and delay_us < -_JUMP_US
        # A B-frame's step back is real. At a frame or two a second, it may be one of seconds.
        fell = step_us <= 0 if is_key else step_us < -_JUMP_US and delay_us > 10 * _JUMP_US
        if leapt or fell:
            time_us = self._rebase(stamp_us, now_us, 1.0)
        elif is_key and stamp_us >= self._window_end_us:
            error_us = min(self._least_delay_us, delay_us)
            if error_us > _STEP_US:
                time_us = self._rebase(stamp_us, time_us + error_us, 1.0)
            else:
                slew = error_us / (2 * (stamp_us - self._base_stamp_us))
                time_us = self._rebase(stamp_us, time_us, 1 + max(-_MOST_SLEW, min(slew, _MOST_SLEW)))
        elif is_key and time_us < self._latest_us + _LEAST_INTERVAL_US:
            time_us = self._rebase(stamp_us, time_us, self._rate)
        elif delay_us < self._least_delay_us:
            self._least_delay_us = delay_us
        if time_us > self._latest_us:
            self._latest_stamp_us, self._latest_us = stamp_us, time_us
        return int(time_us)

    def _rebase(self, stamp_us: float, utc_us: float, rate: float) -> float:
        self._base_stamp_us, self._rate = stamp_us, rate
        self._base_utc_us = max(utc_us, self._latest_us + _LEAST_INTERVAL_US)
        self._window_end_us, self._least_delay_us = stamp_us + _WINDOW_US, inf
        return self._base_utc_us
