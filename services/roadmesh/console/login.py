"""Logging in and out. These are plain forms, since only an HTTP response can set an HttpOnly cookie."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from nicegui import app, ui

from roadmesh.config.rpc import MAX_KEY_CHARS
from roadmesh.console.frame import STYLE, brand, refusal
from roadmesh.console.services import QUICK_S
from roadmesh.console.sessions import Session
from roadmesh.console.visit import LoggedOutError, Visit
from roadmesh.console.widgets import link, tag
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.v1.access_pb2 import GetCallerRequest, LogInRequest, LogOutRequest

_MAX_FORM_BYTES = 100_000
_FAILURES = {
    "password": "The user name or password is wrong, or the user is disabled. Try again, or ask an admin.",
    "key": "That key is wrong, expired or revoked. Try again, or ask an admin.",
}


def register() -> None:
    ui.page("/login", title="Log in · roadmesh")(_form)
    app.add_api_route("/login", _log_in, methods=["POST"])
    app.add_api_route("/logout", _log_out, methods=["POST"])
    app.add_api_route("/", lambda: RedirectResponse("/trajectory", 303))


def within_console(wanted: str) -> str:
    """Browsers read //host and /\\host as another site, and drop tabs and line breaks before they do."""
    return wanted if re.fullmatch(r"/[a-z]+(/[a-z]+)*(\?[!-~]*)?", wanted) else "/"


def _form(request: Request) -> None:
    ui.add_head_html(STYLE)
    asked = request.query_params
    wanted, by_key = within_console(asked.get("next", "")), asked.get("with") == "key"
    with tag("form", classes="lone card", method="post", action="/login"):
        brand()
        tag("h1", "Log in")
        if "failed" in asked:
            tag("p", _FAILURES["key" if by_key else "password"], "note bad", role="alert")
        tag("input", type="hidden", value=wanted).props["name"] = "next"
        if by_key:
            ui.input("API key", password=True).props("name=key autocomplete=off autofocus required")
        else:
            ui.input("User name").props("name=user autocomplete=username autofocus required")
            ui.input("Password", password=True).props("name=password autocomplete=current-password required")
        ui.button("Log in").props("type=submit")
        other = urlencode({"next": wanted, "with": "password" if by_key else "key"})
        link("Use a password" if by_key else "Use an API key", f"/login?{other}")


async def _log_in(request: Request) -> Response:
    body = b""
    async for part in request.stream():
        if len(body := body + part) > _MAX_FORM_BYTES:
            return Response("That form is too long.", 413)
    form = dict(parse_qsl(body.decode(errors="replace")))
    wanted, visit = within_console(form.get("next", "")), Visit(request, Session())
    try:
        await (_by_key(visit, form["key"].strip()) if "key" in form else _by_password(visit, form))
    except LoggedOutError:
        again = {"next": wanted, "with": "key" if "key" in form else "password", "failed": 1}
        return RedirectResponse(f"/login?{urlencode(again)}", 303)
    except (InputError, UnavailableError) as error:
        return refusal(request, error)
    response = RedirectResponse(wanted, 303)
    visit.site.remember(request, response, visit.session)
    return response


async def _by_password(visit: Visit, form: dict[str, str]) -> None:
    asked = LogInRequest(user=form.get("user", "").strip(), password=form.get("password", ""))
    visit.session.key = (await visit.call(visit.services.access.LogIn, asked, QUICK_S)).key
    visit.session.key_is_ours = True


async def _by_key(visit: Visit, key: str) -> None:
    if not re.fullmatch(f"[!-~]{{1,{MAX_KEY_CHARS}}}", key):
        raise LoggedOutError
    keyless = None
    with suppress(LoggedOutError):
        keyless = await visit.call(visit.services.access.GetCaller, GetCallerRequest(), QUICK_S)
    visit.session.key = key
    await visit.identify()
    # A mesh that knows the console by its certificate may not have looked at the key.
    if keyless and keyless.user.name == visit.caller.user.name:
        raise LoggedOutError


async def _log_out(request: Request) -> Response:
    visit = Visit(request)
    if visit.session.key_is_ours:
        with suppress(InputError, UnavailableError):
            await visit.call(visit.services.access.LogOut, LogOutRequest(), QUICK_S)
    response = RedirectResponse("/login", 303)
    visit.site.forget(request, response)
    return response
