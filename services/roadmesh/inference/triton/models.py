"""The models on a Triton server. They need neither the cache nor torch."""

import threading

from roadmesh.config import Precision
from roadmesh.config.triton import Triton
from roadmesh.domain.errors import InputError
from roadmesh.inference.appearance import AppearanceModel
from roadmesh.inference.cache import TEXT_FINDER
from roadmesh.inference.detector import NeuralDetector
from roadmesh.inference.network import Network
from roadmesh.inference.triton.label import APPEARANCE, FINDER, READER, detector_model, detector_title
from roadmesh.inference.triton.network import CHECK_S, MEND, TritonNetwork
from roadmesh.inference.triton.server import Server


class TritonModels:
    def __init__(self, config: Triton, stop: threading.Event) -> None:
        self._server = Server(config, stop)
        self._networks: dict[str, TritonNetwork] = {}

    def detector(self, name: str, precision: Precision) -> NeuralDetector:
        network = self._network(detector_model(name), detector_title(name))
        if precision != "auto" and not network.description.endswith(precision):
            raise InputError(f"--precision {precision}: the detector is run by {network.description}")
        assert network.label.spec
        return NeuralDetector(network, network.label.spec, network.label.weights)

    def text_network(self, name: str) -> tuple[Network, list[str]]:
        network = self._network(FINDER if name == TEXT_FINDER else READER, name)
        if name != TEXT_FINDER and network.label.format == 1:
            raise InputError(f"{self._server.name}: {READER} is not from this version of roadmesh; {MEND}")
        return network, network.label.characters

    def appearance(self, name: str) -> AppearanceModel:
        network = self._network(APPEARANCE, detector_title(name))
        return AppearanceModel(network, network.label.weights)

    def check(self) -> None:
        # Not its readiness, which another team's broken model would spoil.
        with self._server.client() as client:
            client.is_server_live(client_timeout=CHECK_S)
        for network in list(self._networks.values()):
            network.check()

    def _network(self, model: str, title: str) -> TritonNetwork:
        self._networks[model] = network = TritonNetwork(self._server, model, title)
        return network
