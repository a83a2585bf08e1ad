"""PrivacyService."""

from roadmesh.config import Config
from roadmesh.store import Store
from roadmesh.v1.privacy_pb2_grpc import PrivacyServiceServicer


class PrivacyService(PrivacyServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
