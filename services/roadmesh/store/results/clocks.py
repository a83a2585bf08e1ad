"""A period is removed by the clock as amendments have set it, and results keep the times they came with."""

from collections.abc import Iterator, Sequence

from roadmesh.store.amendments import Amendment
from roadmesh.store.rules import Rules

Span = tuple[int, int]


def as_taken_in(rules: Rules, removal: Amendment, recordings: Sequence[str]) -> list[Span]:
    """What a removal of a camera's period covers of a stream with these recordings."""
    found: set[Span] = set()
    for amendments in {tuple(rules.amendments(removal.camera, one)) for one in recordings or [""]}:
        spans = {(removal.from_ms, removal.to_ms)}
        for one in reversed(amendments):
            if one.shift_ms and one.number < removal.number:
                spans = {(a, b) for span in spans for a, b in _before(one, *span) if a < b}
        found |= spans
    return sorted(found)


def _before(shift: Amendment, from_ms: int, to_ms: int) -> Iterator[Span]:
    yield max(from_ms - shift.shift_ms, shift.from_ms), min(to_ms - shift.shift_ms, shift.to_ms)
    if shift.recording:  # It ends when the file is sent with another start, which results do not show.
        yield from_ms, to_ms
    else:
        yield from_ms, min(to_ms, shift.from_ms)
        yield max(from_ms, shift.to_ms), to_ms
