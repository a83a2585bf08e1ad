"""What people have said about a sighting."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.reviewing.actions import sighting_address
from roadmesh.console.widgets import badge, link, tag
from roadmesh.v1.feedback_pb2 import FeedbackEntry

NAMES = {
    FeedbackEntry.KIND_PLATE: "Plate",
    FeedbackEntry.KIND_COLOR: "Colour",
    FeedbackEntry.KIND_LABEL: "Type",
    FeedbackEntry.KIND_BOX: "Box",
}
NOTHING = "unknown"


def original(entries: Sequence[FeedbackEntry], kind: FeedbackEntry.Kind) -> str | None:
    """None unless a correction of that kind stands."""
    alike = [entry for entry in entries if entry.kind == kind]
    return (alike[0].before or NOTHING) if any(entry.standing for entry in alike) else None


def history(
    entries: Sequence[FeedbackEntry], zone: str, undo: Callable[[FeedbackEntry], Awaitable[object]]
) -> None:
    tag("h2", "History")
    if not entries:
        tag("p", "Nobody has corrected this sighting, or judged a candidate for it.", "soft")
        return
    with tag("ol", classes="list history", aria_label="History"):
        for entry in reversed(entries):
            with tag("li", classes="" if entry.standing else "past"):
                with tag("div", classes="line"):
                    with tag("div", classes="line grow"):
                        _change(entry)
                    if entry.standing:
                        ui.button("Undo", on_click=partial(undo, entry)).props("flat dense")
                    else:
                        badge("undone" if entry.HasField("undone") else "replaced")
                _signature("By", entry.made, zone)
                if entry.HasField("undone"):
                    _signature("Undone by", entry.undone, zone)


def _change(entry: FeedbackEntry) -> None:
    if entry.kind == FeedbackEntry.KIND_VERDICT:
        tag("b", "Candidate confirmed" if entry.after == "same" else "Candidate rejected")
        link("The other sighting", sighting_address(entry.other_id))
    elif entry.kind == FeedbackEntry.KIND_BOX:
        tag("b", "Box")
        tag("span", f"drawn on {'a whole frame' if entry.box.HasField('frame_ms') else 'the crop'}")
    else:
        tag("b", NAMES.get(entry.kind, "Correction"))
        tag("span", f"{entry.before or NOTHING} → {entry.after or NOTHING}")


def _signature(verb: str, signed: FeedbackEntry.Signature, zone: str) -> None:
    who = signed.user or "a user"
    tag("small", f"{verb} {who}, {times.shown(signed.time_ms, zone)}{signed.reason and ': '}{signed.reason}")
