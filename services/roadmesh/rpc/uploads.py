"""Calls that stream their requests."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

import grpc

_Request = TypeVar("_Request")
_Reply = TypeVar("_Reply")


def upload(method: "grpc.StreamUnaryMultiCallable[_Request, _Reply]", requests: Iterable[_Request]) -> _Reply:
    """Raises what `requests` raises. gRPC would log that from a thread of its own, and report UNKNOWN."""
    if not hasattr(method, "future"):  # A LocalStub's.
        return method(iter(requests))
    failures: list[Exception] = []
    started: Future[grpc.Future[_Reply]] = Future()

    def guarded() -> Iterator[_Request]:
        try:
            yield from requests
        except Exception as error:
            failures.append(error)
            started.result().cancel()  # Or the server would take what it has for the whole.

    started.set_result(call := method.future(guarded()))
    try:
        return call.result()
    except grpc.FutureCancelledError:
        raise failures[0] from None
    finally:
        call.cancel()
