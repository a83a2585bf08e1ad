"""Stretches of time."""

from dataclasses import dataclass

from roadmesh.domain.errors import InputError

_FOREVER_MS = 1 << 60


@dataclass(frozen=True, slots=True)
class Period:
    """It includes its start and excludes its end. Either may be left out."""

    from_ms: int = -_FOREVER_MS
    to_ms: int = _FOREVER_MS
    present: bool = False
    """Any moment of a vehicle's stay counts, and not only the first."""

    def __post_init__(self) -> None:
        if self.from_ms > self.to_ms:
            raise InputError("the period ends before it starts")


ALWAYS = Period()
