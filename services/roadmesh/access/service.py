"""AccessService."""

from roadmesh.config import Config
from roadmesh.store import Store
from roadmesh.v1.access_pb2_grpc import AccessServiceServicer


class AccessService(AccessServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
