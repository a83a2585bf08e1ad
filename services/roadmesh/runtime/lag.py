"""How much input waits for a group of stages."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

MEASURE_EVERY_S = 5.0


@dataclass(frozen=True)
class Lag:
    records: int = 0
    seconds: float = 0
    """How long the oldest had waited when they were counted."""
    measured_s: float = field(default_factory=time.monotonic, compare=False)

    @classmethod
    def since(cls, records: int, written_s: float) -> "Lag":
        return cls(records, max(time.time() - written_s, 0)) if records else cls()

    @classmethod
    def total(cls, parts: Iterable["Lag"]) -> "Lag":
        """What waited at a measurement that could not be repeated has gone on waiting."""
        waiting, now_s = [part for part in parts if part.records], time.monotonic()
        waits_s = (p.seconds + max(now_s - p.measured_s - 2 * MEASURE_EVERY_S, 0) for p in waiting)
        return cls(sum(part.records for part in waiting), max(waits_s, default=0))
