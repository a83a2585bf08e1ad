"""Progress through seconds of video: a bar on a terminal, and a line now and then in a log."""

import time
from collections import deque
from typing import Self

from rich.progress import BarColumn, Progress, TextColumn

from roadmesh.cli.output import messages, printable, say

_LINE_EVERY_S = 15
_SPEED_SAMPLES = 200


class VideoProgress:
    def __init__(self, total_s: float) -> None:
        self._total_s = total_s
        self._part_start_s = self._part_s = self._done_s = 0.0
        self._name = ""
        # Wall and video seconds. Work that an earlier run did is jumped over, and counts for no speed.
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SPEED_SAMPLES)
        self._line_at = time.monotonic() + _LINE_EVERY_S
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[state]}"),
        )
        self._bar = Progress(
            *columns, console=messages, transient=True, disable=not messages.is_terminal, refresh_per_second=2
        )
        self._task = self._bar.add_task("", total=total_s, state="")

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if messages.is_terminal:
            self._bar.stop()

    def begin(self, name: str, length_s: float) -> None:
        """The next part of the whole."""
        self._name = printable(name)
        self._part_start_s += self._part_s
        self._part_s, self._done_s = length_s, self._part_start_s
        self._samples.clear()
        self._bar.update(self._task, description=self._name, completed=self._done_s)

    def advance(self, step_s: float) -> None:
        self.reach(self._done_s - self._part_start_s + step_s)

    def reach(self, into_part_s: float) -> None:
        now = time.monotonic()
        self._done_s = self._part_start_s + min(max(into_part_s, 0), self._part_s)
        self._samples.append((now, self._done_s))
        state = f"{clock(self._done_s)} of {clock(self._total_s)}"
        then, done_then_s = self._samples[0]
        if now - then > 0.5 and (speed := (self._done_s - done_then_s) / (now - then)) > 0:
            state += f", {speed:.1f}x real time, {clock((self._total_s - self._done_s) / speed)} left"
        self._bar.update(self._task, completed=self._done_s, state=state)
        if not messages.is_terminal and now >= self._line_at:
            self._line_at = now + _LINE_EVERY_S
            say(f"{self._name}: {state}")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
