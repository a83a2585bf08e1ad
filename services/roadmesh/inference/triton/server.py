"""The connection to Triton, and patience while it is away."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import grpc
from tritonclient.grpc import InferenceServerClient, InferenceServerException

from roadmesh.config.triton import Triton
from roadmesh.domain.errors import UnavailableError

_T = TypeVar("_T")
_RETRY_S = 0.25
_CHANNEL = [
    ("grpc.max_receive_message_length", -1),
    # gRPC's own wait between connections grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 250),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Any keep-alive makes gRPC drop a connection whose data goes unacknowledged for 20 s, as when a node
    # vanishes. Triton objects to pings less than five minutes apart.
    ("grpc.keepalive_time_ms", 360_000),
    # Spreads calls over all of a name's addresses, such as the replicas of a headless service.
    ("grpc.lb_policy_name", "round_robin"),
]
# Asking again would get the same answer.
_FINAL = {str(grpc.StatusCode.INVALID_ARGUMENT), str(grpc.StatusCode.UNIMPLEMENTED)}

logger = logging.getLogger(__name__)


class AwayError(UnavailableError):
    """A failure that a restart would cause."""


class Server:
    def __init__(self, config: Triton, stop: threading.Event) -> None:
        self.name = f"Triton at {config.address}"
        self.timeout_s = config.timeout_s
        self._wait_s = config.wait_s
        self._stop = stop
        self._lock = threading.Lock()
        self._is_away = False
        tls = config.tls
        files = (
            {"root_certificates": tls.ca, "private_key": tls.key, "certificate_chain": tls.certificate}
            if tls
            else {}
        )
        self._client = InferenceServerClient(config.address, ssl=bool(tls), channel_args=_CHANNEL, **files)

    @contextmanager
    def client(self) -> Iterator[InferenceServerClient]:
        """Its failures name the server."""
        try:
            yield self._client
        except InferenceServerException as error:
            kind = UnavailableError if error.status() in _FINAL else AwayError
            raise kind(f"{self.name}: {error.message()}") from None

    def patiently(self, attempt: Callable[[], _T]) -> _T:
        """Tries until `wait_s` after the first failure."""
        give_up_at = None
        while True:
            try:
                result = attempt()
            except AwayError as error:
                give_up_at = give_up_at or time.monotonic() + self._wait_s
                if self._turns(away=True):
                    logger.warning("%s; waiting up to %g s for it", error, self._wait_s)
                if time.monotonic() >= give_up_at or self._stop.wait(_RETRY_S):
                    raise
            else:
                if self._turns(away=False):
                    logger.info("%s answers again", self.name)
                return result

    def _turns(self, away: bool) -> bool:
        """Whether that is news, so that many threads log an outage once."""
        with self._lock:
            before, self._is_away = self._is_away, away
        return before != away
