"""What happens around every call: the key, the limits, the status and the metrics."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import contextmanager
from contextvars import Context
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc import StatusCode as Code
from prometheus_client import Counter, Gauge, Histogram

from roadmesh.access.caller import NoPurposeError, before_answering, caller, name_of
from roadmesh.access.rules import RULES, Rule
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError, UnavailableError
from roadmesh.rpc.access import Callers, with_purpose
from roadmesh.rpc.limits import MAX_CALLS

_OPEN_TO_ALL = "/grpc.health.v1.Health/"
_MAX_DETAILS_CHARS = 600  # They travel in a header, and clients drop a call whose headers pass 8 KB.
_MAX_KEYLESS_CALLS = 16  # Or strangers could take every thread, and fill memory with requests.
_CODES = {
    DeniedError: Code.PERMISSION_DENIED,
    NotFoundError: Code.NOT_FOUND,
    InputError: Code.INVALID_ARGUMENT,
    UnavailableError: Code.UNAVAILABLE,
}
_NO_KEY = (
    "a valid API key is needed: set ROADMESH_API_KEY or server.api_key, "
    "or send the header `authorization: Bearer KEY`"
)

_ENDED = Counter("roadmesh_rpc_calls", "gRPC calls that have ended.", ["method", "code"])
_OPEN = Gauge("roadmesh_rpc_open_calls", "gRPC calls in progress.", ["method"])
_SECONDS = Histogram(
    "roadmesh_rpc_seconds",
    "How long gRPC calls took.",
    ["method"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600),
)

logger = logging.getLogger(__name__)


def start_counting(services: Collection[str]) -> None:
    """Their methods' series begin at zero, so that a rate sees the first call and the first failure."""
    for method in (method.lstrip("/") for method in RULES):
        if method.partition("/")[0] in services:
            _OPEN.labels(method), _SECONDS.labels(method)
            for code in (Code.OK, Code.INTERNAL, Code.UNAVAILABLE):
                _ENDED.labels(method, code.name)


class Calls(grpc.ServerInterceptor):
    def __init__(self, callers: Callers) -> None:
        self._callers = callers
        self._changed = threading.Condition()
        self._keyless = threading.Semaphore(_MAX_KEYLESS_CALLS)
        self._open = 0
        self._draining = False

    def drain(self, wait_s: float) -> None:
        """Refuses new calls from now on, and waits for those in progress."""
        with self._changed:
            self._draining = True
            self._changed.wait_for(lambda: not self._open, wait_s)

    def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        handler, method = continuation(handler_call_details), handler_call_details.method
        # An unknown method gets no metrics, so callers cannot make labels.
        if handler is None or method.startswith(_OPEN_TO_ALL):
            return handler
        behavior = (
            handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
        )

        rule = RULES.get(method)

        def answers(messages: Iterator[bytes], context: grpc.ServicerContext) -> Generator[Any, None, None]:
            with _reported(method, context), self._admitted(method, rule, context) as check_key:

                def requests() -> Iterator[Any]:
                    for message in messages:
                        check_key()
                        yield _parsed(handler.request_deserializer, message)

                checks: dict[object, Callable[[], None]] = {}
                before_answering.set(checks)
                result = behavior(requests() if handler.request_streaming else _first(requests()), context)
                for answer in result if handler.response_streaming else [result]:
                    if handler.response_streaming:
                        check_key()
                    for check in checks.values():
                        check()
                    yield answer

        def many(messages: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[Any]:
            # A generator runs in the context of whoever advances it, and gRPC's threads serve many callers.
            own, steps = Context(), answers(messages, context)
            try:
                while (answer := own.run(next, steps, None)) is not None:
                    yield answer
            finally:
                own.run(steps.close)

        def one(messages: Iterator[bytes], context: grpc.ServicerContext) -> Any:
            return next(iter(list(many(messages, context))), None)

        # Every request is taken as a stream of bytes. gRPC would otherwise read a whole request before the
        # key is checked, and call one that it cannot parse an INTERNAL error.
        if handler.response_streaming:
            return grpc.stream_stream_rpc_method_handler(many, None, handler.response_serializer)
        return grpc.stream_unary_rpc_method_handler(one, None, handler.response_serializer)

    @contextmanager
    def _admitted(
        self, method: str, rule: Rule | None, context: grpc.ServicerContext
    ) -> Iterator[Callable[[], object]]:
        """Gives what checks the key again, since a stream may outlast it."""
        if rule is None:
            raise DeniedError("no role may call this method")
        if rule.role is None:
            if not self._keyless.acquire(blocking=False):
                raise UnavailableError("too many are logging in at once; try again shortly")
            try:
                with self._counted():
                    yield lambda: None
            finally:
                self._keyless.release()
            return
        who = self._callers.identify(context, rule.survives_outage)
        if who is None:
            context.abort(Code.UNAUTHENTICATED, _NO_KEY)

        def check_key() -> None:
            if self._callers.identify(context, may_be_stale=True) != who:
                context.abort(Code.UNAUTHENTICATED, "the key or its role changed during the call")

        caller.set(with_purpose(who, context))
        try:
            if who.role < rule.role:
                raise DeniedError(
                    f"this needs the role {name_of(rule.role)}, and yours is {name_of(who.role)}"
                )
            with self._counted():
                yield check_key
        except DeniedError as error:
            if not isinstance(error, NoPurposeError):
                self._callers.note_refusal(caller.get(), method.rpartition("/")[2])
            raise

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._changed:
            if self._draining:
                raise UnavailableError("the server is shutting down")
            if self._open >= MAX_CALLS:
                raise UnavailableError(f"the server has {MAX_CALLS:,} calls open, which is its limit")
            self._open += 1
        try:
            yield
        finally:
            with self._changed:
                self._open -= 1
                self._changed.notify_all()


@contextmanager
def _reported(method: str, context: Any) -> Iterator[None]:
    """Turns an error into a status, and counts the call."""
    name, began = method.lstrip("/"), time.monotonic()
    try:
        with _OPEN.labels(name).track_inprogress():
            yield
    except Exception as error:
        if context.code() is not None:  # The servicer has aborted.
            raise
        for kind, code in _CODES.items():
            if isinstance(error, kind):
                context.abort(code, _shortened(str(error)))
        if context.is_active():
            logger.exception("%s failed", name)
        context.abort(Code.INTERNAL, "the server failed; its log has the cause")
    finally:
        code = context.code() or Code.OK
        if not context.is_active():
            # A caller's own clock ends the call a little before the server's would.
            code = Code.DEADLINE_EXCEEDED if context.time_remaining() < 0.1 else Code.CANCELLED
        _ENDED.labels(name, code.name).inc()
        _SECONDS.labels(name).observe(time.monotonic() - began)


def _parsed(parse: Callable[[bytes], Any], message: bytes) -> Any:
    try:
        return parse(message)
    except DecodeError:
        raise InputError("the request is not the protobuf message that this method takes") from None


def _first(requests: Iterator[Any]) -> Any:
    for request in requests:
        return request
    raise InputError("the call has no request")


def _shortened(text: str) -> str:
    """Keeps both ends, since a message quotes the input first and gives the cause last."""
    half = _MAX_DETAILS_CHARS // 2
    text = text if len(text) <= _MAX_DETAILS_CHARS else f"{text[:half]}…{text[-half:]}"
    return text.encode(errors="backslashreplace").decode()
