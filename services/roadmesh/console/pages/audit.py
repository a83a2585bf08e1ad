"""The audit log."""

from functools import partial

from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.outcome import Outcome, attempt
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import row, sentence, table, tag
from roadmesh.v1 import access_pb2 as pb

_PAGE = 50
_SHOWN_CHARS = 400


@frame.page("/audit", "Audit log", "history_edu", order=95, role=pb.ROLE_ADMIN)
def build(visit: Visit) -> None:
    access = visit.services.access

    async def load(before: int = 0) -> None:
        request = pb.ReadAuditRequest(user=(user.value or "").strip(), before=before, limit=_PAGE)
        entries = [entry for page in await visit.collect(access.ReadAudit, request) for entry in page.entries]
        if not entries:
            outcome.say("search_off", "No entries", "Check the user's name, or leave it empty.")
            return
        with table("Audit log", "Entry", "When", "Who", "What", "Purpose", "Terms"):
            for entry in entries:
                terms = entry.terms if entry.HasField("terms") else "(erased)"
                terms = terms[:_SHOWN_CHARS] + "…" * (len(terms) > _SHOWN_CHARS)
                when, action = times.shown(entry.time_ms, visit.zone), entry.action.replace("_", " ")
                with row(str(entry.number), when, entry.user, action, entry.purpose):
                    tag("td", terms, "soft").style("max-width: 480px")
        if len(entries) == _PAGE:
            ui.button("Older", on_click=lambda: outcome.load(partial(load, entries[-1].number))).props(
                "outline"
            )

    async def verify() -> None:
        found = await visit.call(access.VerifyAudit, pb.VerifyAuditRequest())
        with verdict.clear():
            if found.fault:
                tag("p", f"The log has been tampered with. {sentence(found.fault)}", "note bad", role="alert")
            else:
                whole = (
                    f"The chain of {found.entries:,} entries is whole. Keep its hash elsewhere: {found.hash}"
                )
                tag("p", whole, "note good", role="status")

    with tag("div", classes="card stack"):
        with tag("form", classes="fields").on("submit.prevent", lambda: outcome.load(load), args=[]):
            user: ui.input = ui.input("User", placeholder="Everybody")
            ui.button("Show the newest").props("type=submit")
            ui.button("Verify the chain", on_click=lambda: attempt(verify)).props("outline")
        verdict: ui.element = tag("div")
        outcome: Outcome = Outcome()
    outcome.load(load)
