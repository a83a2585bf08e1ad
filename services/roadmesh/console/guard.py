"""Keeps other web sites out: of the pages, the socket, the pictures and the exports."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roadmesh.console.site import Site


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        settings = site.config.console
        self._app, self._url = app, settings.url
        addresses = (settings.url or "", f"//{settings.listen or ''}", "//localhost")
        self._names = {urlsplit(address).hostname for address in addresses} - {None}
        self._headers = {
            # Vue compiles its templates in the browser, and NiceGUI's start-up script is inline.
            "content-security-policy": (
                "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
                f"style-src 'self' 'unsafe-inline'; img-src 'self' data: blob: {settings.tile_origin}; "
                "media-src 'self' blob:; "
                "frame-ancestors 'none'; form-action 'self'; base-uri 'none'; object-src 'none'"
            ),
            # With no-referrer a form's Origin is null, and public tile servers refuse the request.
            "referrer-policy": "strict-origin",
            "x-content-type-options": "nosniff",
            "cross-origin-resource-policy": "same-origin",
            "cross-origin-opener-policy": "same-origin",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                headers.setdefault("cache-control", "no-store")
            await send(message)

        if not (refusal := self._refusal(scope)):
            # NiceGUI would write this header into the page.
            scope["headers"] = [pair for pair in scope["headers"] if pair[0] != b"x-forwarded-prefix"]
            return await self._app(scope, receive, send_with_headers)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        return await PlainTextResponse(refusal, 403)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return "This console is not known by that name. Its admin can set console.url to it."
        if headers.get("origin") not in (None, self._url, f"http://{host}", f"https://{host}"):
            return "Another site may not call this console."
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        is_link = headers.get("sec-fetch-dest") == "document" and not scope["path"].startswith("/export/")
        if is_foreign and not is_link:
            return "Another site may only link to this console's pages."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but it cannot be an IP address here."""
        try:
            parts = urlsplit(f"//{host}")
            if parts.netloc != host or parts.port == 0:
                return False
            return parts.hostname in self._names or bool(ip_address(parts.hostname or ""))
        except ValueError:
            return False
