"""What is round every page: the navigation, the purpose and the user."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from nicegui import app, ui

from roadmesh.access.caller import name_of
from roadmesh.console.services import QUICK_S
from roadmesh.console.visit import LoggedOutError, Visit
from roadmesh.console.widgets import icon, link, sentence, tag
from roadmesh.domain.errors import DeniedError, InputError, UnavailableError
from roadmesh.v1.access_pb2 import ROLE_CONSUMER, Role

STATIC = Path(__file__).with_name("static")
STYLE = '<link rel="stylesheet" href="/static/console.css">'
MAX_PURPOSE_CHARS = 200
_TOGGLE = "({currentTarget: menu}) => (menu.ariaExpanded = menu.ariaExpanded !== 'true')"

Build = Callable[[Visit], Awaitable[None] | None]
Respond = Callable[[Visit], Awaitable[Response]]


@dataclass(frozen=True, order=True)
class _Entry:
    order: int
    path: str
    title: str
    icon: str
    role: Role
    group: str


_entries: list[_Entry] = []


def page(
    path: str,
    title: str,
    icon: str,
    order: int,
    role: Role = ROLE_CONSUMER,
    group: str = "Manage",
    listed: bool = True,
    service: str = "",
) -> Callable[[Build], Build]:
    """The page is sent when its function returns, so slow calls belong in an `Outcome`."""
    entry = _Entry(order, path, title, icon, role, group)
    if listed:
        _entries.append(entry)

    def register(build: Build) -> Build:
        @ui.page(path, title=f"{title} · roadmesh", response_timeout=3 * QUICK_S)
        async def framed(request: Request) -> Response | None:
            visit = Visit(request)
            visit.service = service
            try:
                await visit.identify()
                with _frame(visit, entry):
                    if visit.caller.user.role < role:
                        ui.context.client.status_code = 403
                        tag("p", f"This page needs the role {name_of(role)}. Ask an admin.", "card")
                    elif inspect.isawaitable(built := build(visit)):
                        await built
            except (InputError, UnavailableError) as error:
                return refusal(request, error)
            if not visit.is_new:
                return None
            response = ui.context.client.build_response(request, ui.context.client.status_code)
            visit.site.remember(request, response, visit.session)
            return response

        return build

    return register


def route(path: str, method: str = "GET") -> Callable[[Respond], Respond]:
    """For pictures and files. The query's `purpose` is that of the page that links to it."""

    def register(respond: Respond) -> Respond:
        async def guarded(request: Request) -> Response:
            visit = Visit(request)
            visit.purpose = request.query_params.get("purpose", visit.purpose)
            try:
                await visit.identify()
                return await respond(visit)
            except LoggedOutError:
                return notice(401, "You are not logged in", "Log in from the start page, and try again.")
            except (InputError, UnavailableError) as error:
                return refusal(request, error)

        app.add_api_route(path, guarded, methods=[method], include_in_schema=False)
        return respond

    return register


def refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, LoggedOutError):
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(f"/login?{urlencode({'next': wanted})}", 303)
    if isinstance(error, UnavailableError):
        return notice(503, "The services are not answering", f"{sentence(error)} Then load this page again.")
    return notice(403 if isinstance(error, DeniedError) else 400, "That was refused", sentence(error))


def notice(status: int, title: str, text: str) -> Response:
    """A page that needs neither scripts nor the services."""
    return HTMLResponse(
        f'<!doctype html><html lang="en"><title>{escape(title)} · roadmesh</title>{STYLE}'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><main class="lone card">'
        f'<h1>{escape(title)}</h1><p>{escape(text)}</p><a href="/">Start page</a></main></html>',
        status,
    )


def brand() -> None:
    with link("", "/", "brand"):
        tag("img", src="/static/icon.svg", alt="")
        tag("span", "roadmesh")


def _frame(visit: Visit, current: _Entry) -> ui.element:
    ui.add_head_html(STYLE)
    with tag("div", classes="frame"):
        skip = tag("button", "Skip to the page", "skip")
        skip.on("click", js_handler="() => document.querySelector('.page').focus()")
        with tag("div", classes="rail"):
            brand()
            with tag("button", classes="menu", aria_expanded="false") as menu:
                icon("menu")
                tag("span", "Menu")
            menu.on("click", js_handler=_TOGGLE)
            _navigation(visit, current)
        with tag("div", classes="bar"):
            tag("h1", current.title)
            _purpose(visit)
            _user(visit)
        return tag("div", classes="page", tabindex="-1")


def _navigation(visit: Visit, current: _Entry) -> None:
    group = ""
    with tag("nav", aria_label="Pages"):
        for entry in sorted(entry for entry in _entries if entry.role <= visit.caller.user.role):
            if entry.group != group:
                tag("div", group := entry.group, "group")
            with link("", entry.path) as item:
                icon(entry.icon)
                tag("span", entry.title)
            if f"{current.path}/".startswith(f"{entry.path}/"):
                item.props["aria-current"] = "page"


def _purpose(visit: Visit) -> None:
    def keep() -> None:
        visit.purpose = visit.session.purpose = field.value or ""

    hint = "Required, for the audit log" if visit.caller.purpose_required else "For the audit log"
    field = ui.input("Purpose or case", placeholder=hint, value=visit.purpose, on_change=keep)
    visit.purpose_field = field
    field.classes("purpose").props(f"maxlength={MAX_PURPOSE_CHARS} autocomplete=off")


def _user(visit: Visit) -> None:
    with tag("div", classes="who"):
        with tag("div"):
            tag("strong", "Open site" if visit.caller.open else visit.caller.user.name)
            tag("small", "no users yet" if visit.caller.open else name_of(visit.caller.user.role))
        if not visit.caller.open:
            with tag("form", method="post", action="/logout"):
                ui.button("Log out").props("flat dense type=submit")
