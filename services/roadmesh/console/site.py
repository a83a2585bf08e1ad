"""What every page of one console shares."""

from dataclasses import dataclass, field

from fastapi import Response
from starlette.requests import HTTPConnection

from roadmesh.config import Config
from roadmesh.console.services import Services
from roadmesh.console.sessions import Session, Sessions

OPEN_ONLY_HERE = (
    "this site has no users, so anyone who reached its console would be an admin. "
    "Add an admin with `roadmesh users add`, or use the console on 127.0.0.1 only"
)


@dataclass(frozen=True)
class Site:
    config: Config
    services: Services
    on_loopback: bool
    sessions: Sessions = field(default_factory=Sessions)

    @property
    def is_secure(self) -> bool:
        """Users reach it by HTTPS, its own or a proxy's."""
        return bool(self.config.console.tls) or (self.config.console.url or "").startswith("https:")

    def admits_anyone(self, request: HTTPConnection) -> bool:
        """An open site is only for this machine, and not for a proxy on it, nor past client certificates."""
        mesh_tls = self.config.server.tls if self.config.server else self.config.serve.tls
        certified = mesh_tls and (mesh_tls.certificate if self.config.server else mesh_tls.ca)
        proxied = self.config.console.url or _is_forwarded(request)
        return self.on_loopback and not (certified or proxied)

    def token(self, request: HTTPConnection) -> str:
        return request.cookies.get(_cookie(request), "")

    def remember(self, request: HTTPConnection, response: Response, session: Session) -> None:
        self.sessions.end(self.token(request))
        # Lax, so that a link to a search in a message finds its reader logged in.
        response.set_cookie(
            _cookie(request),
            self.sessions.begin(session),
            httponly=True,
            samesite="lax",
            secure=self.is_secure,
        )

    def forget(self, request: HTTPConnection, response: Response) -> None:
        self.sessions.end(self.token(request))
        response.delete_cookie(_cookie(request), httponly=True, secure=self.is_secure)


def _is_forwarded(request: HTTPConnection) -> bool:
    return any(name in request.headers for name in ("forwarded", "x-forwarded-for", "x-real-ip"))


def _cookie(request: HTTPConnection) -> str:
    """Browsers share cookies between ports, and one machine may have two consoles."""
    return f"roadmesh-{request.url.port or 'session'}"
