"""Loads the models that a configuration asks for, each when it is first needed."""

import logging
import shutil
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.inference.cache import (
    has_export_extra,
    install_export_extra,
    prepared_detector,
    source_identity,
)
from roadmesh.inference.detector import NeuralDetector
from roadmesh.inference.openvino_cpu import detector_network, text_network
from roadmesh.inference.text import TextFinder, TextReader

TEXT_FINDER = "PP-OCRv6_det_small"
TEXT_READER = "PP-OCRv6_rec_small"

logger = logging.getLogger(__name__)


class Models:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._detectors: dict[str, NeuralDetector] = {}

    def detector(self, name: str) -> NeuralDetector:
        if name not in self._detectors:
            self._detectors[name] = loaded = self._load(name)
            logger.info("Detector: %s, run by %s", name, loaded.network.description)
        return self._detectors[name]

    @cached_property
    def text_finder(self) -> TextFinder:
        return TextFinder(text_network(_text_model(TEXT_FINDER))[0])

    @cached_property
    def text_reader(self) -> TextReader:
        return TextReader(*text_network(_text_model(TEXT_READER)))

    def _load(self, name: str) -> NeuralDetector:
        if self._use_cuda():
            from roadmesh.inference.pretrained import PretrainedDetector
            from roadmesh.inference.torch_cuda import TorchCudaNetwork

            module = PretrainedDetector(name)
            return NeuralDetector(TorchCudaNetwork(module), module.spec, source_identity(name))
        prepared = prepared_detector(name)
        return NeuralDetector(detector_network(prepared, self._config.precision), *prepared.read_manifest())

    def _use_cuda(self) -> bool:
        device, precision = self._config.device, self._config.precision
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


def _text_model(name: str) -> Path:
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx")))
