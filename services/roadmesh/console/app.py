"""Puts the web application together."""

import pkgutil
from importlib import import_module

from fastapi import FastAPI, Request, Response
from nicegui import app, run, ui
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roadmesh.console import login, pages
from roadmesh.console.frame import STATIC, notice
from roadmesh.console.guard import Guard
from roadmesh.console.site import Site

_RECONNECT_S = 30


def web_app(site: Site) -> ASGIApp:
    app.state.site = site
    login.register()
    for module in pkgutil.iter_modules(pages.__path__):
        import_module(f"{pages.__name__}.{module.name}")
    app.add_static_files("/static", STATIC, max_cache_age=0)
    app.add_api_route("/healthz", lambda: Response("ok"))
    # NiceGUI's own handler logs the address, which may hold a plate.
    app.add_exception_handler(404, _not_found)
    app.config.quasar_config["brand"] = {"primary": "#1d4f91", "negative": "#b3261e", "positive": "#1b7a5a"}
    app.config.quasar_config["loadingBar"]["skipHijack"] = True
    ui.input.default_props("outlined dense stack-label")
    ui.number.default_props("outlined dense stack-label")
    ui.select.default_props("outlined dense stack-label options-dense")
    ui.button.default_props("unelevated no-caps")
    # Nothing uses its process pool, whose helper process would complain when this one is killed.
    run.setup = lambda: None
    outer = FastAPI(openapi_url=None)
    ui.run_with(
        outer,
        title="roadmesh",
        favicon=STATIC / "icon.svg",
        language="en-US",
        tailwind=False,
        reconnect_timeout=_RECONNECT_S,
        show_welcome_message=False,
        # Compressing its scripts takes longer than sending them over loopback.
        **({"gzip_middleware_factory": None} if site.on_loopback else {}),  # type: ignore[arg-type]
    )
    return Guard(_whole_or_broken(outer), site)


def _whole_or_broken(inner: ASGIApp) -> ASGIApp:
    """NiceGUI's middleware ends a response before it raises its error, so half a file seems whole."""

    async def outer(scope: Scope, receive: Receive, send: Send) -> None:
        ending: list[Message] = []

        async def send_but_the_end(message: Message) -> None:
            if message["type"] == "http.response.body" and not message.get("more_body"):
                ending.append(message)
            else:
                await send(message)

        await inner(
            scope, receive, send_but_the_end if scope.get("path", "").startswith("/export/") else send
        )
        for message in ending:
            await send(message)

    return outer


def _not_found(_: Request, __: Exception) -> Response:
    return notice(404, "There is no such page", "Check the link, or go to the start page.")
