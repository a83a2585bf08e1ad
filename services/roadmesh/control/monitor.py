"""MonitorService."""

from roadmesh.config import Config
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceServicer


class MonitorService(MonitorServiceServicer):
    def __init__(self, store: Store, registry: Registry, config: Config) -> None:
        self._store = store
        self._registry = registry
        self._config = config
