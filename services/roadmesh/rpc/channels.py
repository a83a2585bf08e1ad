"""The calling side: a channel that carries the key and a deadline, and statuses as roadmesh's errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import grpc
from grpc import StatusCode as Code
from pydantic import SecretStr, TypeAdapter, ValidationError

from roadmesh.access.caller import check_purpose
from roadmesh.config.rpc import ApiKey, Server
from roadmesh.config.section import faults
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError, UnavailableError
from roadmesh.rpc import tls
from roadmesh.rpc.limits import OPTIONS

KEY_VARIABLE = "ROADMESH_API_KEY"
PURPOSE_HEADER = "roadmesh-purpose"

_REQUEST_AT_FAULT = {Code.INVALID_ARGUMENT, Code.OUT_OF_RANGE, Code.FAILED_PRECONDITION, Code.ALREADY_EXISTS}
_CALLER_AT_FAULT = {Code.UNAUTHENTICATED, Code.RESOURCE_EXHAUSTED}


def headers(key: str, purpose: str) -> list[tuple[str, str]]:
    """For one call. A header holds only ASCII, so the purpose is percent-encoded."""
    values = {"authorization": key and f"Bearer {key}", PURPOSE_HEADER: quote(check_purpose(purpose))}
    return [header for header in values.items() if header[1]]


def channel(server: Server, purpose: str = "") -> grpc.Channel:
    """A call with one request and no timeout of its own gets `server.timeout_s`. Close it after use."""
    options = [
        *OPTIONS,
        ("grpc.initial_reconnect_backoff_ms", 250),
        ("grpc.max_reconnect_backoff_ms", 4000),
        # Or a new channel would inherit another's back-off, and fail without trying.
        ("grpc.use_local_subchannel_pool", 1),
    ]
    defaults = _Defaults(server.api_key or _key_from_environment(), purpose, server.timeout_s)
    target = f"dns:///{server.address}"
    if server.tls:
        return grpc.intercept_channel(
            grpc.secure_channel(target, tls.for_client(server.tls), options), defaults
        )
    return grpc.intercept_channel(grpc.insecure_channel(target, options), defaults)


@contextmanager
def translated(address: str) -> Iterator[None]:
    """Raises InputError for a failed call that would fail again, and UnavailableError for any other."""
    try:
        yield
    except grpc.RpcError as error:
        raise _error(address, error.code(), error.details() or "") from error


def _error(address: str, code: Code, details: str) -> Exception:
    if code is Code.NOT_FOUND:
        return NotFoundError(details)
    if code is Code.PERMISSION_DENIED:
        return DeniedError(f"{address}: {details}")
    if code in _REQUEST_AT_FAULT:
        return InputError(details)
    if code in _CALLER_AT_FAULT:
        return InputError(f"{address}: {details}")
    if code is Code.UNIMPLEMENTED:
        return InputError(
            f"{address} does not run the service that this needs; give the address of one that does"
        )
    if code is Code.DEADLINE_EXCEEDED:
        return UnavailableError(f"{address} did not finish in time; ask for less, or raise server.timeout_s")
    if details.startswith("failed to connect"):
        return UnavailableError(
            f"{address} cannot be reached; check that `roadmesh serve` runs there, and that both ends agree "
            f"on TLS ({details.partition('last error: ')[2] or details})"
        )
    return UnavailableError(f"{address}: {details or code.name}")


def _key_from_environment() -> SecretStr | None:
    text = os.environ.get(KEY_VARIABLE, "").strip()
    try:
        return TypeAdapter(ApiKey).validate_python(text) if text else None
    except ValidationError as error:
        raise InputError(faults(error, lambda _: f"{KEY_VARIABLE}: ")) from None


class _Defaults(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamUnaryClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    """gRPC's call credentials would carry the key only over TLS, which loopback has no need of."""

    def __init__(self, key: SecretStr | None, purpose: str, timeout_s: float) -> None:
        self._metadata = headers(key.get_secret_value() if key else "", purpose)
        self._timeout_s = timeout_s

    def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        timeout_s = self._timeout_s if client_call_details.timeout is None else client_call_details.timeout
        return self.intercept_stream_unary(
            continuation, client_call_details._replace(timeout=timeout_s), request
        )

    def intercept_stream_unary(
        self, continuation: Any, client_call_details: Any, request_iterator: Any
    ) -> Any:
        metadata = [*(client_call_details.metadata or ()), *self._metadata]
        return continuation(client_call_details._replace(metadata=metadata), request_iterator)

    intercept_unary_stream = intercept_unary_unary
    intercept_stream_stream = intercept_stream_unary
