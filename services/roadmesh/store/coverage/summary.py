"""A search's coverage in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.times import format_time
from roadmesh.store.coverage.pieces import State, now_ms
from roadmesh.store.coverage.survey import Survey

_NAMED = 3
_FIRST_MS, _LAST_MS = -62_135_596_800_000, 253_402_300_799_999  # The years 1 to 9999.
_UNNAMED = "imported rows with no camera"
_CAUSES = {
    State.DOWN: "Down",
    State.UNPROCESSED: "Not analysed yet",
    State.EXPIRED: "Expired",
    State.REMOVED: "Removed",
    State.NOT_RECORDED: "Not recorded",
}
_UNITS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))


def summary(found: Survey, watched: float, asked: Period, allowed: Period, plateless: Sequence[str]) -> str:
    if asked.from_ms == asked.to_ms:
        return "The period is empty."
    if allowed.from_ms >= min(allowed.to_ms, asked.to_ms):
        return "No data: all of the period is further back than you may look."
    sentences = [_headline(found, watched, asked), *_causes(found)]
    if plateless:
        names = _listed([name or _UNNAMED for name in plateless], len(plateless))
        sentences.append(f"Counting only, with no plates: {names}.")
    if allowed.from_ms > asked.from_ms:
        sentences.append(f"You may not look back before {when(allowed.from_ms)}.")
    if found.from_ms < found.to_ms < asked.to_ms < ALWAYS.to_ms and asked.to_ms > now_ms() + 60_000:
        sentences.append("The rest of the period is in the future.")
    if count := found.hidden_sources:
        sentences.append(
            f"{count:,} private or hidden {'source is' if count == 1 else 'sources are'} left out."
        )
    return " ".join(sentences)


def when(time_ms: int) -> str:
    time_ms = min(max(time_ms, _FIRST_MS), _LAST_MS)
    return f"{format_time(time_ms)[:19].replace('T', ' ')} UTC"


def duration(length_ms: float) -> str:
    """In its two largest units."""
    seconds = round(length_ms / 1000)
    for (unit, size), (lesser, lesser_size) in zip(_UNITS, [*_UNITS[1:], ("", 1)], strict=True):
        if seconds >= size:
            rest = seconds % size // lesser_size
            return f"{seconds // size:,} {unit}" + (f" {rest} {lesser}" if rest else "")
    return "under 1 s"


def _headline(found: Survey, watched: float, asked: Period) -> str:
    if found.from_ms == found.to_ms and asked.from_ms > now_ms():
        return "No data: the period is in the future."
    if not found.names:
        return "No camera is known to have watched this place and period."
    count = sum(map(bool, found.names))
    who = f"{count:,} camera{'' if count == 1 else 's'}"
    if count < len(found.names):
        who = f"{who} and {_UNNAMED}" if count else _UNNAMED.capitalize()
    if not watched:
        return f"No data from {who[0].lower()}{who[1:]} in this period."
    is_open = asked.from_ms == ALWAYS.from_ms or asked.to_ms == ALWAYS.to_ms
    period = f"the time from {when(found.from_ms)} to {when(found.to_ms - 1)}" if is_open else "the period"
    if watched == 1:
        return f"{who} covered all of {period}."
    share = "under 1%" if watched < 0.01 else "over 99%" if watched > 0.99 else f"{watched:.0%}"
    return f"{who} covered {share} of {period}{' on average' if len(found.names) > 1 else ''}."


def _causes(found: Survey) -> Iterator[str]:
    stretches = found.stretches
    lengths_ms = stretches.to_ms - stretches.from_ms
    for state, cause in _CAUSES.items():
        if (chosen := stretches.state == state).any():
            totals_ms = np.bincount(stretches.camera[chosen], lengths_ms[chosen])
            worst = np.argsort(-totals_ms, kind="stable")[: np.count_nonzero(totals_ms)]
            named = [f"{found.names[i] or _UNNAMED} ({duration(totals_ms[i])})" for i in worst[:_NAMED]]
            yield f"{cause}: {_listed(named, len(worst))}."


def _listed(names: Sequence[str], count: int) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {count - _NAMED:,} more" if count > _NAMED else "")
