"""The site's users."""

from functools import partial

from nicegui import ui

from roadmesh.access.caller import name_of
from roadmesh.console import frame
from roadmesh.console.managing.dialogs import ask, confirm
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import row, table, tag
from roadmesh.v1 import access_pb2 as pb

_ROLES = {role: name_of(role) for role in (pb.ROLE_CONSUMER, pb.ROLE_DEVELOPER, pb.ROLE_ADMIN)}


@frame.page("/users", "Users", "manage_accounts", order=90, role=pb.ROLE_ADMIN)
def build(visit: Visit) -> None:
    access = visit.services.access

    async def load() -> None:
        users = (await visit.call(access.ListUsers, pb.ListUsersRequest())).users
        if not users:
            advice = "Add an admin. Everybody must then log in." if visit.caller.open else "Add the first."
            outcome.say("person_add", "No users yet", advice)
            return
        with table("Users", "Name", "Role", "Logs in with", ""):
            for user in users:
                way = (
                    "nothing: disabled"
                    if user.disabled
                    else "password or key"
                    if user.has_password
                    else "key"
                )
                with row(user.name, _ROLES[user.role], way), tag("td"):
                    ui.button("Change", on_click=partial(edit, user)).props("flat dense")
                    ui.button("Remove", color="negative", on_click=partial(remove, user.name)).props(
                        "flat dense"
                    )

    def edit(user: pb.User | None) -> None:
        async def save() -> None:
            request = pb.SetUserRequest(
                name=(name.value or "").strip(),
                role=role.value,
                password=password.value or None,
                disabled=bool(disabled.value),
                create=user is None,
            )
            await visit.call(access.SetUser, request)
            outcome.load(load)

        is_me = user is not None and user.name == visit.caller.user.name
        with ask().form(f"Change {user.name}" if user else "Add a user", "Save", save):
            name = ui.input("User name", value=user.name if user else "").props(
                "autofocus required autocomplete=off"
            )
            first_role = pb.ROLE_ADMIN if visit.caller.open else pb.ROLE_CONSUMER
            role = ui.select(_ROLES, label="Role", value=user.role if user else first_role)
            password = ui.input("Password", placeholder="Empty keeps it" if user else "", password=True)
            password.props(f"autocomplete=new-password {'' if user else 'required'}")
            disabled = ui.checkbox("Disabled", value=bool(user and user.disabled))
            name.visible, password.visible, disabled.visible = not user, not is_me, bool(user)

    def remove(name: str) -> None:
        async def work() -> None:
            await visit.call(access.RemoveUser, pb.RemoveUserRequest(name=name))
            outcome.load(load)

        confirm(
            f"Remove {name}?", "Their keys stop working. What they kept private stays so.", "Remove", work
        )

    with tag("div", classes="card stack"):
        with tag("div", classes="heading"):
            roles = (
                "Consumers search and add their own video. Developers also import. Admins manage everything."
            )
            tag("p", roles, "soft grow")
            ui.button("Add a user", icon="add", on_click=partial(edit, None))
        outcome = Outcome()
    outcome.load(load)
