"""The user's own password, and keys."""

from functools import partial

from nicegui import ui

from roadmesh.access.caller import name_of
from roadmesh.console import frame, times
from roadmesh.console.managing.dialogs import ask, confirm
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import figures, row, table, tag
from roadmesh.v1 import access_pb2 as pb


@frame.page("/account", "Account", "key", order=100)
def build(visit: Visit) -> None:
    access, me = visit.services.access, visit.caller.user

    async def load() -> None:
        keys = (await visit.call(access.ListKeys, pb.ListKeysRequest())).keys
        if not keys:
            outcome.say("key", "No keys", "A key lets a program or the command line act as its user.")
            return
        with table("Keys and log-ins", "Id", "User", "For", "Made", "Expires", ""):
            for key in keys:
                expires = times.shown(key.expires_ms, visit.zone) if key.HasField("expires_ms") else "never"
                with (
                    row(key.id, key.user, key.note, times.shown(key.created_ms, visit.zone), expires),
                    tag("td"),
                ):
                    ui.button("Revoke", color="negative", on_click=partial(revoke, key.id)).props(
                        "flat dense"
                    )

    def revoke(key_id: str) -> None:
        async def work() -> None:
            await visit.call(access.RevokeKey, pb.RevokeKeyRequest(id=key_id))
            outcome.load(load)

        confirm(f"Revoke {key_id}?", "Whatever uses it is refused from now on.", "Revoke", work)

    def create() -> None:
        async def work() -> None:
            made = await visit.call(access.CreateKey, pb.CreateKeyRequest(note=note.value or ""))
            with secret.clear(), tag("p", classes="note warn", role="status"):
                tag("span", "Copy this key now, since it is not shown again: ")
                tag("code", made.secret)
            outcome.load(load)

        with ask().form("Make a key", "Make", work):
            note = ui.input("What it is for").props("autofocus")

    def change_password() -> None:
        async def work() -> None:
            request = pb.SetUserRequest(name=me.name, password=new.value, current_password=old.value)
            await visit.call(access.SetUser, request)
            ui.notify("The password is changed", type="positive")

        with ask().form("Change your password", "Change", work):
            old = ui.input("Current password", password=True).props(
                "autofocus required autocomplete=current-password"
            )
            new = ui.input("New password", password=True, password_toggle_button=True)
            new.props("required autocomplete=new-password")

    if visit.caller.open:
        Outcome().say("lock_open", "This site has no users", "Add an admin under Users to have an account.")
        return
    with tag("div", classes="card stack"):
        days = (
            f"{visit.caller.lookback_days:g} days" if visit.caller.HasField("lookback_days") else "No limit"
        )
        figures(("User", me.name), ("Role", name_of(me.role)), ("Looks back", days))
        with tag("div", classes="line"):
            ui.button("Make a key", icon="add", on_click=create)
            if me.has_password:
                ui.button("Change password", on_click=change_password).props("outline")
        secret, outcome = tag("div"), Outcome()
    outcome.load(load)
