"""How fast one query may raise alerts on one stream."""

from roadmesh.runtime.state import State

AT_ONCE = 1000
PER_S = 5
"""Of video, so a replay lets the same alerts through."""

_EACH_MS = 1000 // PER_S


class Flood(State):
    paid_ms: dict[str, int] = {}
    """By query: when its alerts so far will have been earned."""

    def admits(self, query_id: str, time_ms: int) -> bool:
        paid_ms = max(self.paid_ms.get(query_id, time_ms), time_ms) + _EACH_MS
        if paid_ms - time_ms > AT_ONCE * _EACH_MS:
            return False
        self.paid_ms[query_id] = paid_ms
        return True

    def forget_until(self, time_ms: int) -> None:
        self.paid_ms = {id: paid_ms for id, paid_ms in self.paid_ms.items() if paid_ms > time_ms}
