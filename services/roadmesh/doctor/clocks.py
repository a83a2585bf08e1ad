"""Whether another machine's clock agrees with this one's."""

from collections.abc import Callable

from roadmesh.doctor.checks import Finding, failure, ok, warning
from roadmesh.domain.times import now_ms

_NOTICED_S, _HARMFUL_S = 1, 30
_MEND = "Run NTP on both. Live video is timed, and sightings expire, by these clocks."


def compared(whose: str, ask_ms: Callable[[], int]) -> Finding:
    """It was read at some moment of the call, so only what lies outside that counts."""
    before_ms, theirs_ms, after_ms = now_ms(), ask_ms(), now_ms()
    ahead_s, behind_s = (theirs_ms - after_ms) / 1000, (before_ms - theirs_ms) / 1000
    if (apart_s := max(ahead_s, behind_s)) < _NOTICED_S:
        return ok("clock", f"that of {whose} agrees with this machine's")
    found = f"that of {whose} is {apart_s:,.1f} s {'ahead of' if ahead_s > 0 else 'behind'} this machine's"
    return (failure if apart_s >= _HARMFUL_S else warning)("clock", found, _MEND)
