"""What is remembered of one object."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from roadmesh.domain.boxes import Floats
from roadmesh.track.candidates import Flags

LOST_PATIENCE_MS = 3000
_UNCONFIRMED_PATIENCE_MS = 500
_PARKED_PATIENCE_MS = 30_000
_PARKED_AFTER_MS = 1000

# In log odds: two detections at 0.9, three at 0.8 or five at 0.7. One is never enough.
_CONFIRMING_EVIDENCE = 4.0
_MOST_CONFIDENCE = 0.95


@dataclass
class Track:
    """Its arrays are replaced, never written to, as they may be views of arrays that tracks share."""

    key: str
    kind: str
    mean: Floats
    """(8,) the filter's state at `seen_ms`."""
    covariance: Floats
    box: Floats
    """(4,) its last detection."""
    cut: Flags
    """(4,) the edges of that box beyond which the object may have gone on."""
    seen_ms: int
    rest: Floats
    """(4,) the box where it has stood since `rest_ms`."""
    rest_ms: int
    evidence: float = 0.0
    missed: bool = False
    """It had no detection in the last frame."""

    @property
    def confirmed(self) -> bool:
        return self.evidence >= _CONFIRMING_EVIDENCE

    @property
    def parked(self) -> bool:
        return self.confirmed and self.seen_ms - self.rest_ms >= _PARKED_AFTER_MS

    def patience_ms(self, view_moving: bool = False) -> int:
        """How long it may go undetected. In a moving view, no place is kept for a parked vehicle."""
        if self.parked and not view_moving:
            return _PARKED_PATIENCE_MS
        return LOST_PATIENCE_MS if self.confirmed else _UNCONFIRMED_PATIENCE_MS

    def credit(self, confidence: float) -> None:
        """Counts a fresh detection. A weak one is no evidence either way."""
        chance = min(max(confidence, 0.5), _MOST_CONFIDENCE)
        self.evidence += math.log(chance / (1 - chance))

    def to_json(self) -> dict[str, Any]:
        return {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in vars(self).items()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {
            name: np.array(v) if isinstance(v, list) else v for name, v in values.items()
        }
        return cls(**fields)
