"""What people have said about one sighting, and what that makes of it."""

import json
from dataclasses import replace
from typing import Any, Literal

from roadmesh.domain.patterns import is_near
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store.frozen import Frozen

Kind = Literal["plate", "color", "label", "box", "verdict"]
CORRECTABLE: tuple[Kind, ...] = ("plate", "color", "label", "box")
COUNTED: tuple[Kind, ...] = ("color", "label")
"""What a camera that only counts keeps."""
SAME, DIFFERENT = "same", "different"
_SAME_STAY_MS = 1500


class Signature(Frozen):
    user: str
    time_ms: int
    reason: str = ""
    purpose: str = ""


class Drawn(Frozen):
    """Boxes are x, y, width and height, in fractions of their picture."""

    box: tuple[float, float, float, float]
    frame_ms: int | None
    """None for a box on the sighting's crop."""
    picture: str
    """Names the copy that is kept: of the crop, or of the frame around the box."""
    box_in_picture: tuple[float, float, float, float]


class Entry(Frozen):
    number: int = 0
    kind: Kind
    before: str = ""
    after: str
    other: str = ""
    """Of a verdict: the pair's other sighting."""
    drawn: Drawn | None = None
    made: Signature
    undone: Signature | None = None


class Likeness(Frozen):
    """As the pipeline gave it. Another detector may give the same id to another vehicle of that frame."""

    lineage: str
    plate_key: str
    stay_ms: int
    direction: str | None

    @classmethod
    def of(cls, sighting: Sighting) -> "Likeness":
        return cls(
            lineage=sighting.lineage,
            plate_key=plate_key(uncorrected(sighting).plate or ""),
            stay_ms=sighting.last_seen_ms - sighting.time_ms,
            direction=sighting.direction,
        )


class Ledger(Frozen):
    format: Literal[1] = 1
    sighting: str
    recording: str = ""
    likeness: Likeness
    expires_ms: int
    """The sighting's."""
    entries: tuple[Entry, ...] = ()
    """Oldest first. A verdict is in the ledger of the pair's lower id."""
    last_number: int = 0
    judged_in: tuple[str, ...] = ()
    """The sightings whose ledgers may have a verdict on this one."""

    def standing(self) -> dict[tuple[Kind, str], Entry]:
        """By kind and `other`."""
        return {(one.kind, one.other): one for one in self.entries if not one.undone}

    def correction(self, kind: Kind) -> Entry | None:
        return self.standing().get((kind, ""))

    def holds_for(self, sighting: Sighting) -> bool:
        """False where processing with other settings seems to have given its id to another vehicle."""
        then, now = self.likeness, Likeness.of(sighting)
        if then.lineage == now.lineage:
            return True
        said = self.correction("plate")
        keys = {then.plate_key, plate_key(said.after) if said else ""} - {""}
        if now.plate_key and any(is_near(key, now.plate_key) for key in keys):
            return True
        if then.plate_key and now.plate_key:
            return False
        return then.direction == now.direction and abs(then.stay_ms - now.stay_ms) <= _SAME_STAY_MS

    def applied_to(self, sighting: Sighting, count_only: bool = False) -> Sighting:
        """Of an uncorrected one."""
        entries = [one for kind in (COUNTED if count_only else CORRECTABLE) if (one := self.correction(kind))]
        if not (entries and self.holds_for(sighting)):
            return sighting
        values: dict[str, Any] = {one.kind: one.after or None for one in entries if one.kind != "box"}
        if "plate" in values:
            values["confidence"] = 1.0 if values["plate"] else None
        read = {name: getattr(sighting, name) for name in values}
        if entries[-1].drawn:  # So that a row that has missed a new box can be told from one that has it.
            read["box"] = entries[-1].number
        original = json.dumps(read, ensure_ascii=False)
        return replace(sighting, **values, corrected=",".join(one.kind for one in entries), original=original)


def uncorrected(sighting: Sighting) -> Sighting:
    """As the pipeline last gave it."""
    if not sighting.corrected:
        return sighting
    read = {name: value for name, value in json.loads(sighting.original or "{}").items() if name != "box"}
    return replace(sighting, **read, corrected="", original="")
