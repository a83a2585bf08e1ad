"""A subscription to alerts that outlasts its calls."""

import threading
from collections.abc import Callable, Iterator

import grpc

from roadmesh.domain.errors import UnavailableError
from roadmesh.rpc.channels import translated
from roadmesh.v1.alerts_pb2 import SubscribeAlertsRequest, SubscribeAlertsResponse

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.1, 4.0


class Following:
    """After its first message it goes on from its cursor whenever a call fails, until `stop` is set."""

    def __init__(
        self,
        subscribe: Callable[[SubscribeAlertsRequest], Iterator[SubscribeAlertsResponse]],
        request: SubscribeAlertsRequest,
        address: str,
        stop: threading.Event,
        on_outage: Callable[[UnavailableError], object] = lambda _: None,
    ) -> None:
        """`on_outage` is told once of each outage that the first retry does not end."""
        self._subscribe, self._request, self._address = subscribe, request, address
        self._stop, self._on_outage = stop, on_outage
        self._call: Iterator[SubscribeAlertsResponse] | None = None

    def __iter__(self) -> Iterator[SubscribeAlertsResponse]:
        has_begun, failures = False, 0
        while not self._stop.is_set():
            try:
                with translated(self._address):
                    self._call = self._subscribe(self._request)
                    for response in self._call:
                        if self._stop.is_set():
                            return
                        self._request.cursor, has_begun, failures = response.cursor, True, 0
                        yield response
            except UnavailableError as error:
                if not has_begun:
                    raise
                if failures == 1:
                    self._on_outage(error)
            finally:
                self._cancel()
            self._stop.wait(min(_FIRST_WAIT_S * 2 ** min(failures, 10), _LONGEST_WAIT_S))
            failures += 1

    def close(self) -> None:
        """Any thread may call it."""
        self._stop.set()
        self._cancel()

    def _cancel(self) -> None:
        if isinstance(self._call, grpc.Future):  # A servicer in this process gives a plain generator.
            self._call.cancel()
