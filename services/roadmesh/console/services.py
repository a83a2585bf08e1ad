"""The mesh as the console calls it: a channel with no key of its own."""

from contextlib import suppress

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from roadmesh.config.section import Tls
from roadmesh.rpc import tls as credentials
from roadmesh.rpc.limits import OPTIONS
from roadmesh.v1.access_pb2 import GetCallerRequest
from roadmesh.v1.access_pb2_grpc import AccessServiceStub
from roadmesh.v1.alerts_pb2_grpc import AlertServiceStub
from roadmesh.v1.control_pb2_grpc import ControlServiceStub
from roadmesh.v1.feedback_pb2_grpc import FeedbackServiceStub
from roadmesh.v1.ingest_pb2_grpc import IngestServiceStub
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub
from roadmesh.v1.pipelines_pb2_grpc import PipelineServiceStub
from roadmesh.v1.query_pb2_grpc import QueryServiceStub
from roadmesh.v1.reid_pb2_grpc import ReidServiceStub
from roadmesh.v1.road_pb2_grpc import RoadServiceStub
from roadmesh.v1.tasks_pb2_grpc import TaskServiceStub
from roadmesh.v1.video_pb2_grpc import CaseServiceStub, VideoServiceStub
from roadmesh.v1.watch_pb2_grpc import WatchServiceStub
from roadmesh.v1.watchlists_pb2_grpc import WatchlistServiceStub

QUICK_S = 10
"""The deadline of calls that hold up a page."""


class Services:
    def __init__(self, address: str, tls: Tls | None = None, timeout_s: float = 600) -> None:
        """`address` is HOST:PORT or unix:PATH."""
        self.address, self.timeout_s = address, timeout_s
        target = address if address.startswith("unix:/") else f"dns:///{address}"
        options = [*OPTIONS, ("grpc.max_reconnect_backoff_ms", 2000)]
        self.channel = (
            grpc.secure_channel(target, credentials.for_client(tls), options)
            if tls
            else grpc.insecure_channel(target, options)
        )
        self._has_answered = False
        self.access = AccessServiceStub(self.channel)
        self.alerts = AlertServiceStub(self.channel)
        self.cases = CaseServiceStub(self.channel)
        self.control = ControlServiceStub(self.channel)
        self.feedback = FeedbackServiceStub(self.channel)
        self.ingest = IngestServiceStub(self.channel)
        self.monitor = MonitorServiceStub(self.channel)
        self.pipelines = PipelineServiceStub(self.channel)
        self.query = QueryServiceStub(self.channel)
        self.reid = ReidServiceStub(self.channel)
        self.road = RoadServiceStub(self.channel)
        self.tasks = TaskServiceStub(self.channel)
        self.video = VideoServiceStub(self.channel)
        self.watch = WatchServiceStub(self.channel)
        self.watchlists = WatchlistServiceStub(self.channel)

    def close(self) -> None:
        self.channel.close()

    def has_answered(self) -> bool:
        """At any time, so the address and TLS are right."""
        if not self._has_answered:
            with suppress(grpc.RpcError):
                HealthStub(self.channel).Check(HealthCheckRequest(), timeout=0.5)  # type: ignore[attr-defined]
                self._has_answered = True
        return self._has_answered

    def is_open(self) -> bool:
        """False also when the mesh does not answer: every page asks again."""
        try:
            return self.access.GetCaller(GetCallerRequest(), timeout=QUICK_S).open
        except grpc.RpcError:
            return False
