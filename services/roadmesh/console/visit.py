"""One open page, and the calls that it makes as its user."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager
from typing import Any, TypeVar

import grpc
from fastapi import Request
from nicegui import app, ui

from roadmesh import rpc
from roadmesh.access.caller import NoPurposeError
from roadmesh.console.services import QUICK_S
from roadmesh.console.sessions import Session
from roadmesh.console.site import OPEN_ONLY_HERE, Site
from roadmesh.domain.errors import DeniedError, InputError, UnavailableError
from roadmesh.rpc.channels import PURPOSE_HEADER
from roadmesh.v1.access_pb2 import GetCallerRequest, GetCallerResponse
from roadmesh.v1.monitor_pb2 import CameraHealth, ListCameraHealthRequest

_Request = TypeVar("_Request")
_Response = TypeVar("_Response")

# They only wait. asyncio's own pool has so few that some slow searches would hold up every page.
_THREADS = ThreadPoolExecutor(200, "console")

MAX_LIVE, MAX_LIVE_EACH = 100, 20
"""Endless calls, of all users and of one. Each holds a thread of their own pool, and one of the mesh's."""
_LIVE_THREADS = ThreadPoolExecutor(MAX_LIVE, "console-live")
_SILENCE_S = 20
_live = Counter[str]()

_NO_PURPOSE = "this site records a purpose or case for this. Type it at the top, and try again"


class LoggedOutError(InputError):
    """There is no key, or it has expired or been revoked."""


class NotServedError(InputError):
    """The mesh runs without the service that was called."""


class Visit:
    """Calls raise InputError or UnavailableError. Cancelling the task that awaits one cancels the call."""

    caller: GetCallerResponse
    purpose_field: ui.input
    service = ""
    """The one that its page cannot do without, to be named if it is not running."""

    def __init__(self, request: Request, session: Session | None = None) -> None:
        self.request = request
        self.site: Site = app.state.site
        self.services = self.site.services
        known = session or self.site.sessions.find(self.site.token(request))
        self.is_new = known is None
        self.session = known or Session()
        self.purpose = self.session.purpose
        self.zone = self.session.zone or self.site.config.timezone or "UTC"

    async def identify(self) -> None:
        self.caller = await self.call(self.services.access.GetCaller, GetCallerRequest(), QUICK_S)
        if self.caller.open and not self.site.admits_anyone(self.request):
            raise DeniedError(OPEN_ONLY_HERE)
        # The mesh took the console's own certificate for the caller.
        if not (self.caller.open or self.session.key):
            raise LoggedOutError("log in first")

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        self._check_session()
        return tuple(rpc.headers(self.session.key, self.purpose.strip()))

    async def call(
        self,
        method: "grpc.UnaryUnaryMultiCallable[_Request, _Response]"
        " | grpc.StreamUnaryMultiCallable[_Request, _Response]",
        request: _Request | Iterator[_Request],
        timeout_s: float | None = None,
    ) -> _Response:
        """gRPC reads an iterator of requests in a thread of its own."""
        sent: Any = request
        future = method.future(sent, timeout=timeout_s or self.services.timeout_s, metadata=self.metadata)
        try:
            with self._translated():
                return await asyncio.get_running_loop().run_in_executor(_THREADS, future.result)
        finally:
            future.cancel()

    async def stream(
        self, method: "grpc.UnaryStreamMultiCallable[_Request, _Response]", request: _Request
    ) -> AsyncGenerator[_Response, None]:
        """To leave it early, use `aclosing`."""
        call = method(request, timeout=self.services.timeout_s, metadata=self.metadata)
        loop = asyncio.get_running_loop()
        try:
            with self._translated():
                while (message := await loop.run_in_executor(_THREADS, next, call, None)) is not None:
                    yield message
        finally:
            call.cancel()

    async def follow(
        self, method: "grpc.UnaryStreamMultiCallable[_Request, _Response]", request: _Request
    ) -> AsyncGenerator[_Response, None]:
        """As `stream`, for an endless call with heartbeats. It keeps the session alive, and ends with it."""
        with _seat(self.caller.user.name), self._translated():
            call, loop = method(request, metadata=self.metadata), asyncio.get_running_loop()
            try:
                while message := await asyncio.wait_for(
                    loop.run_in_executor(_LIVE_THREADS, next, call, None), _SILENCE_S
                ):
                    self._check_session()
                    yield message
            except TimeoutError:
                raise UnavailableError(f"the services have been silent for {_SILENCE_S} s") from None
            finally:
                call.cancel()

    async def collect(
        self, method: "grpc.UnaryStreamMultiCallable[_Request, _Response]", request: _Request
    ) -> list[_Response]:
        async with aclosing(self.stream(method, request)) as messages:
            return [message async for message in messages]

    async def cameras(self) -> list[CameraHealth]:
        """Those that the user may see."""
        pages = await self.collect(self.services.monitor.ListCameraHealth, ListCameraHealthRequest())
        return [camera for page in pages for camera in page.cameras]

    def _check_session(self) -> None:
        if not self.session.use():
            raise LoggedOutError("log in again")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        with rpc.translated(self.services.address):
            try:
                yield
            except grpc.RpcError as error:
                if error.code() is grpc.StatusCode.UNAUTHENTICATED:
                    raise LoggedOutError(error.details()) from None
                if error.code() is grpc.StatusCode.PERMISSION_DENIED:
                    if PURPOSE_HEADER in (error.details() or ""):
                        raise NoPurposeError(_NO_PURPOSE) from None
                    raise DeniedError(error.details()) from None
                if error.code() is grpc.StatusCode.UNIMPLEMENTED:
                    raise NotServedError(_not_served(self.service)) from None
                raise


def _not_served(service: str) -> str:
    if not service:
        return "this site does not run the service that this needs"
    return f"this site does not run the {service} service. Ask an admin to add {service} to `roadmesh serve`"


@contextmanager
def _seat(user: str) -> Iterator[None]:
    if _live[user] >= MAX_LIVE_EACH:
        raise UnavailableError(f"you have {MAX_LIVE_EACH} live pages open, which is the limit; close one")
    if _live.total() >= MAX_LIVE:
        raise UnavailableError(f"this console has {MAX_LIVE} live pages open, which is its limit")
    _live[user] += 1
    try:
        yield
    finally:
        _live[user] -= 1
