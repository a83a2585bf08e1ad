"""Who sees each camera, upload and import."""

from collections.abc import Sequence
from functools import partial

from nicegui import ui

from roadmesh.console import frame
from roadmesh.console.managing.dialogs import ask
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import paged, row, table, tag
from roadmesh.v1 import access_pb2 as pb


@frame.page("/sharing", "Sharing", "group", order=85)
def build(visit: Visit) -> None:
    me = visit.caller.user

    async def load() -> None:
        pages = await visit.collect(visit.services.access.ListGrants, pb.ListGrantsRequest())
        sources = [grants for page in pages for grants in page.grants]
        if not sources:
            state("group", "Everything is the site's", "Cameras and uploads that have an owner appear here.")
        paged(sources, show, 50)

    def show(sources: Sequence[pb.Grants]) -> None:
        with table("Sources", "Source", "Kind", "Owner", "Seen by", "") if sources else tag("div"):
            for source in sources:
                others = ", ".join(["Its owner", "admins", *source.users]) if source.private else "Everybody"
                kind = "camera" if source.HasField("camera") else "upload or import"
                with row(_name(source), kind, source.owner or "the site", others), tag("td"):
                    if me.role == pb.ROLE_ADMIN or source.owner == me.name:
                        ui.button("Change", on_click=partial(change, source)).props("flat dense")

    def change(source: pb.Grants) -> None:
        async def save() -> None:
            wanted = set((users.value or "").replace(",", " ").split())
            request = pb.SetGrantsRequest(
                private=bool(private.value),
                add_users=sorted(wanted - set(source.users)),
                remove_users=sorted(set(source.users) - wanted),
            )
            which = source.WhichOneof("source") or "camera"
            setattr(request, which, getattr(source, which))
            await visit.call(visit.services.access.SetGrants, request)
            outcome.load(load)

        with ask().form(f"Share {_name(source)}", "Save", save):
            private = ui.checkbox("Private, and out of the counts of areas", value=source.private)
            users = ui.input("Shared with", placeholder="User names", value=" ".join(source.users))

    with tag("div", classes="card stack"):
        tag("p", "A private source is seen only by its owner, admins and those it is shared with.", "soft")
        outcome = Outcome()
    outcome.load(load)


def _name(source: pb.Grants) -> str:
    return source.camera or source.name or source.recording
