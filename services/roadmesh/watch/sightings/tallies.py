"""Totals over live sightings. Streams note them, and whoever closes a window adds them up."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from roadmesh.domain.digest import digest
from roadmesh.domain.sighting import Sighting
from roadmesh.store.notes import Lane
from roadmesh.store.shelves import Shelves
from roadmesh.watch.engine.limits import LimitError
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.observation import Match
from roadmesh.watch.sightings.found import Found, Outcome
from roadmesh.watch.sightings.noticeboard import MaySee, Noticeboard
from roadmesh.watch.sightings.windows import Windows, end_of

SETTLE_MS = 5000
"""From a window's last note to its closing: time for a write in flight, and for clocks that differ."""
GRACE_MS = 3_600_000
"""How long a window waits for a watch service to close it."""
MAX_SIGHTINGS = 1_000_000
MAX_ROWS = 1000
"""Each for one window. A row becomes an alert."""

_SHELF_MS = 900_000
_EXPIRY_MARGIN_MS = 600_000  # Or the notes of a window could expire while it is being read.


class Tallies:
    """Nothing is noted after a window's deadline, so every replica that closes it finds the same rows."""

    def __init__(self, board: Noticeboard, shelves: Shelves, lateness_ms: int, scope: str) -> None:
        self._board, self._shelves, self._lateness_ms, self._scope = board, shelves, lateness_ms, scope
        self._closed: dict[str, int] = {}
        """By query: the end of the last window that is known to be closed."""

    def note(self, sighting: Sighting, window: int, plans: Sequence[Plan], now_ms: int) -> None:
        """`plans` are all with this window that count it. Each length has a deadline, and so a scope."""
        if (left_ms := end_of(sighting.time_ms, window) + self._lateness_ms - now_ms) >= 0:
            keep_s = (left_ms + SETTLE_MS + GRACE_MS + _EXPIRY_MARGIN_MS) / 1000
            self._board.post(sighting, f"{self._scope}/{window}", [_lane(plan) for plan in plans], keep_s)

    def close(
        self, plans: Sequence[Plan], may_see: MaySee, deliver: Callable[[Outcome], None], now_ms: int
    ) -> None:
        self._closed = {plan.key: self._closed[plan.key] for plan in plans if plan.key in self._closed}
        for plan in plans:
            reached_ms = now_ms - self._lateness_ms - SETTLE_MS
            due_ms = reached_ms - reached_ms % plan.window
            if self._closed.get(plan.key) == due_ms:
                continue
            shelf = f"notes/1/closed/{digest(plan.key)}"
            first_ms = end_of(reached_ms - GRACE_MS, plan.window) - plan.window
            if stored := self._shelves.get(shelf, "until"):
                first_ms = max(first_ms, int(stored))
            if first_ms < due_ms:
                try:
                    self._deliver(self._rows(plan, may_see, first_ms, due_ms), deliver)
                except LimitError as error:
                    deliver(Outcome(faults={plan.key: str(error)}))
                keep_s = (plan.window + GRACE_MS + _EXPIRY_MARGIN_MS) / 1000
                self._shelves.put(shelf, {"until": b"%d" % due_ms}, keep_s)
            self._closed[plan.key] = due_ms

    def _deliver(self, windows: Iterator[list[Match]], deliver: Callable[[Outcome], None]) -> None:
        for rows in filter(None, windows):
            if len(rows) > MAX_ROWS:
                raise LimitError(f"one window has over {MAX_ROWS:,} rows; add HAVING, or group by less")
            deliver(Outcome([Found(digest(row.query, row.tick, n), row) for n, row in enumerate(rows)]))

    def _rows(self, plan: Plan, may_see: MaySee, first_ms: int, end_ms: int) -> Iterator[list[Match]]:
        self._board.rules.refresh()
        noted = self._board.read(plan.key, may_see, _lane(plan), first_ms, end_ms - 1)
        for _, sightings in groupby(filter(None, noted), lambda seen: seen.tick // plan.window):
            windows = Windows(plan)
            for count, seen in enumerate(sightings):
                if count == MAX_SIGHTINGS:
                    raise LimitError(f"one window has over {MAX_SIGHTINGS:,} sightings; shorten the window")
                windows.add(seen)
            yield list(windows.close())


def _lane(plan: Plan) -> Lane:
    return Lane(f"{plan.key}/totals", 0, _SHELF_MS)
