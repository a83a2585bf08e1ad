"""A process's health, as the standard service and as roadmesh's own, which has words."""

import string
import threading
from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

import grpc
from grpc_health.v1 import health_pb2
from grpc_health.v1.health import HealthServicer

from roadmesh.access.caller import caller
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.rpc.access import Callers
from roadmesh.rpc.probes import LIVENESS
from roadmesh.runtime.health import Health
from roadmesh.v1 import status_pb2, status_pb2_grpc

FAULT_HEADER = "roadmesh-fault"
_MAX_FAULTS, _MAX_FAULT_CHARS = 10, 500  # Clients drop a call whose headers pass 8 KB.
_SOMETHING = "something is wrong"
_PLAIN = string.punctuation.replace("%", " ")
_Reply = health_pb2.HealthCheckResponse


class HealthService(HealthServicer):
    def __init__(self, health: Health, names: Sequence[str], callers: Callers) -> None:
        super().__init__()
        self._health, self._names, self._callers = health, ("", *names), callers
        self._refreshing = threading.Lock()
        self._draining = False
        self._serving: bool | None = None
        self.set(LIVENESS, _Reply.SERVING)
        self.refresh()

    def drain(self) -> None:
        self._draining = True
        self.refresh()

    def refresh(self) -> None:
        """Tells watchers of a change."""
        with self._refreshing:
            serving = not (self._draining or self._health.faults())
            if serving != self._serving:
                self._serving = serving
                for name in self._names:
                    self.set(name, _Reply.SERVING if serving else _Reply.NOT_SERVING)

    def Check(self, request: health_pb2.HealthCheckRequest, context: grpc.ServicerContext) -> _Reply:
        """The reply has no room for text, so faults go in trailers. Their reasons need an admin's key."""
        self.refresh()
        known = bool(self._health.faults()) and self._is_admin(context)
        # One broker holds up many tasks, which must not crowd out another cause.
        subjects: dict[str, str] = {}
        for subject, why in self._health.faults().items():
            subjects.setdefault(why, subject)
        faults = [f"{subject}: {why}" if known else subject for why, subject in subjects.items()]
        encoded = (
            quote(fault, _PLAIN, errors="replace")[:_MAX_FAULT_CHARS] for fault in faults[:_MAX_FAULTS]
        )
        context.set_trailing_metadata(tuple((FAULT_HEADER, fault.strip()) for fault in encoded))
        return super().Check(request, context)

    def _is_admin(self, context: grpc.ServicerContext) -> bool:
        try:
            who = self._callers.identify(context, may_be_stale=True)
        except UnavailableError:
            return self._callers.may_be_open
        return who is not None and who.is_admin


class StatusService(status_pb2_grpc.StatusServiceServicer):
    def __init__(self, health: Health, names: Sequence[str]) -> None:
        self._health, self._names = health, names

    def GetStatus(
        self, request: status_pb2.GetStatusRequest, context: grpc.ServicerContext
    ) -> status_pb2.GetStatusResponse:
        # A fault may name a private camera.
        faults = self._health.notices() | self._health.faults()
        faults = faults if caller.get().is_admin or not faults else {_SOMETHING: "an admin can see what"}
        return status_pb2.GetStatusResponse(
            version=version("roadmesh"), services=self._names, faults=faults, time_ms=now_ms()
        )
