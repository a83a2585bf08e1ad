"""Loads the models that a configuration asks for, each when it is first needed."""

import logging
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.inference.appearance import AppearanceModel, load_appearance
from roadmesh.inference.batching import Batching
from roadmesh.inference.cache import (
    TEXT_FINDER,
    TEXT_READER,
    has_export_extra,
    install_export_extra,
    source_identity,
    text_model,
)
from roadmesh.inference.detector import NeuralDetector
from roadmesh.inference.network import Network
from roadmesh.inference.registry import Detectors
from roadmesh.inference.text import TextFinder, TextReader

if TYPE_CHECKING:
    from roadmesh.inference.triton.models import TritonModels

__all__ = ["TEXT_FINDER", "TEXT_READER", "Models"]
_T = TypeVar("_T")

logger = logging.getLogger(__name__)


class Models:
    """One serves all the threads of a process. Only the back end in use is imported."""

    def __init__(self, config: Config, stop: threading.Event | None = None) -> None:
        """Setting `stop` ends any wait for Triton to come back."""
        self._config = config
        self._loaded: dict[tuple[str, str], Future[Any]] = {}
        self._lock = threading.Lock()
        self._triton: TritonModels | None = None
        if config.triton:
            from roadmesh.inference.triton import models

            self._triton = models.TritonModels(config.triton, stop or threading.Event())

    def detector(self, name: str) -> NeuralDetector:
        def load() -> NeuralDetector:
            loaded = self._load(name)
            logger.info("Detector: %s, run by %s", name, loaded.network.description)
            return loaded

        return self._once(("detector", name), load)

    @property
    def text_finder(self) -> TextFinder:
        return self._once(("text", TEXT_FINDER), lambda: TextFinder(self._text_network(TEXT_FINDER)[0]))

    @property
    def text_reader(self) -> TextReader:
        return self._once(("text", TEXT_READER), lambda: TextReader(*self._text_network(TEXT_READER)))

    @property
    def appearance(self) -> AppearanceModel:
        def load() -> AppearanceModel:
            if self._triton:
                return self._triton.appearance(self._config.reid.model)
            return load_appearance(self._config, uses_cuda(self._config))

        return self._once(("appearance", ""), load)

    def check(self) -> None:
        """Raises UnavailableError unless Triton, if there is one, serves every model loaded so far."""
        if self._triton:
            self._triton.check()

    def _once(self, key: tuple[str, str], load: Callable[[], _T]) -> _T:
        """Callers that meet share one attempt, and its failure. The next caller tries again."""
        mine: Future[_T] = Future()
        with self._lock:
            loading: Future[_T] = self._loaded.setdefault(key, mine)
        if loading is mine:
            try:
                mine.set_result(load())
            except BaseException as error:
                del self._loaded[key]
                mine.set_exception(error)
        return loading.result()

    def _text_network(self, name: str) -> tuple[Network, list[str]]:
        if self._triton:
            return self._triton.text_network(name)
        from roadmesh.inference.openvino_cpu import text_network

        return text_network(text_model(name), self._config.precision)

    def _load(self, name: str) -> NeuralDetector:
        if self._triton:
            return self._triton.detector(name, self._config.precision)
        registry = Detectors(self._config)
        entry = registry.find(name)
        if entry and not entry.has_original:
            if self._config.device == "cuda":
                raise InputError(f"--device cuda: {name} is an ONNX model, which needs Triton to use a GPU")
        elif uses_cuda(self._config):
            from roadmesh.inference.pretrained import PretrainedDetector
            from roadmesh.inference.torch_cuda import TorchCudaNetwork

            module = PretrainedDetector(str(registry.fetched(entry, "original")) if entry else name)
            weights = f"{entry.title} {entry.content}" if entry else source_identity(name)
            return NeuralDetector(Batching(TorchCudaNetwork(module)), module.spec, weights)
        from roadmesh.inference.openvino_cpu import detector_network

        prepared = registry.prepared(name)
        return NeuralDetector(detector_network(prepared, self._config.precision), *prepared.read_manifest())


def uses_cuda(config: Config) -> bool:
    device, precision = config.device, config.precision
    if device == "auto":
        # Importing torch takes seconds and half a gigabyte, so look for the driver's tool first.
        return precision == "auto" and bool(shutil.which("nvidia-smi")) and _has_cuda()
    if device == "cuda" and precision != "auto":
        raise InputError(f"--precision {precision} is for the CPU; a GPU runs in half precision")
    if device == "cuda" and not has_export_extra():
        raise InputError(f"--device cuda needs torch. Run: {install_export_extra()}")
    if device == "cuda" and not _has_cuda():
        raise InputError("--device cuda: torch finds no CUDA GPU on this machine")
    return device == "cuda"


def _has_cuda() -> bool:
    if not has_export_extra():
        return False
    import torch

    return bool(torch.cuda.is_available())
