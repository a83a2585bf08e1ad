"""Between ledgers and the messages of feedback.proto."""

import re

from roadmesh.access.caller import caller
from roadmesh.domain.digest import digest
from roadmesh.store.ledger import Drawn, Entry, Ledger, Signature
from roadmesh.v1 import feedback_pb2 as pb

_ENTRY_ID = re.compile(r"([0-9a-f]{24})-([0-9]{1,9})")


def entry_id(ledger: Ledger, entry: Entry) -> str:
    return f"{digest(ledger.sighting)}-{entry.number}"


def parse_entry_id(text: str) -> tuple[str, int] | None:
    """The ledger's key and the entry's number."""
    found = _ENTRY_ID.fullmatch(text.strip().lower())
    return (found[1], int(found[2])) if found else None


def to_entry(ledger: Ledger, entry: Entry, seen_from: str = "") -> pb.FeedbackEntry:
    """A verdict is turned round if `seen_from` is its other sighting."""
    pair = (ledger.sighting, entry.other)
    own, other = reversed(pair) if seen_from and seen_from == entry.other else pair
    return pb.FeedbackEntry(
        id=entry_id(ledger, entry),
        kind=f"KIND_{entry.kind.upper()}",
        sighting_id=own,
        other_id=other,
        before=entry.before,
        after=entry.after,
        box=to_box(entry.drawn) if entry.drawn else None,
        made=_signature(entry.made),
        undone=_signature(entry.undone) if entry.undone else None,
        standing=ledger.standing().get((entry.kind, entry.other)) == entry,
    )


def to_box(drawn: Drawn) -> pb.PictureBox:
    x, y, width, height = drawn.box
    return pb.PictureBox(x=x, y=y, width=width, height=height, frame_ms=drawn.frame_ms)


def _signature(signature: Signature) -> pb.FeedbackEntry.Signature:
    who = caller.get()
    return pb.FeedbackEntry.Signature(
        **signature.model_dump(exclude=None if who.is_admin or who.name == signature.user else {"purpose"})
    )
