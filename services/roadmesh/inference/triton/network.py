"""A network that Triton runs."""

from collections.abc import Sequence

import numpy as np
from pydantic import ValidationError
from tritonclient.grpc import InferInput
from tritonclient.grpc.model_config_pb2 import ModelConfig

from roadmesh.domain.arrays import on_host
from roadmesh.domain.boxes import Floats, Image
from roadmesh.domain.errors import InputError
from roadmesh.inference.batching import Batching
from roadmesh.inference.triton.label import PARAMETER, Label
from roadmesh.inference.triton.server import AwayError, Server

# Requests under way at once: enough to hide the round trip, and too few to outstay a deadline in the queue.
_LANES = 3
CHECK_S = 2.0
MEND = "fill its repository with `roadmesh models --repository DIR` and this configuration, and restart it"


class TritonNetwork:
    def __init__(self, server: Server, model: str, title: str) -> None:
        """`title` is what the caller expects Triton's `model` to be."""
        self._server = server
        config = server.patiently(lambda: _configuration(server, model, title))
        try:
            self.label = Label.model_validate_json(config.parameters[PARAMETER].string_value)
        except ValidationError:
            raise InputError(f"{server.name}: {model} is not from this version of roadmesh; {MEND}") from None
        if self.label.title != title:
            raise InputError(f"{server.name} serves {self.label.title} as {model}, not {title}; {MEND}")
        self._requests = _Requests(server, config, str(self.label.version))
        self._batching = Batching(self._requests, _LANES)
        self.description, self.batch_size = self._requests.description, self._requests.batch_size

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        pictures = [on_host(image) for image in images]
        return self._server.patiently(lambda: self._batching.run(pictures)) if pictures else []

    def check(self) -> None:
        self._requests.check()


class _Requests:
    """One for each batch."""

    def __init__(self, server: Server, config: ModelConfig, version: str) -> None:
        self._server, self._config, self._version = server, config, version
        self.description = _describe(config)
        self.batch_size: int = config.max_batch_size

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        batch = np.stack(images)
        pictures = InferInput(self._config.input[0].name, batch.shape, "UINT8")
        pictures.set_data_from_numpy(batch)
        with self._server.client() as client:
            result = client.infer(
                self._config.name, [pictures], self._version, client_timeout=self._server.timeout_s
            )
        return list(zip(*(result.as_numpy(output.name) for output in self._config.output), strict=True))

    def check(self) -> None:
        with self._server.client() as client:
            if not client.is_model_ready(self._config.name, self._version, client_timeout=CHECK_S):
                raise AwayError(
                    f"{self._server.name} does not serve version {self._version} of {self._config.name}; "
                    "if its weights were changed, restart roadmesh"
                )


def _configuration(server: Server, model: str, title: str) -> ModelConfig:
    with server.client() as client:
        index = client.get_model_repository_index(client_timeout=server.timeout_s).models
        if not (versions := [entry for entry in index if entry.name == model]):
            served = ", ".join(sorted({entry.name for entry in index})) or "none"
            raise InputError(f"{server.name} has no model {model}, for {title}; {MEND}. It has: {served}")
        if all(entry.state != "READY" for entry in versions):
            raise AwayError(
                f"{server.name}: {model} is not loaded: {versions[-1].reason or 'not yet asked to'}"
            )
        return client.get_model_config(model, client_timeout=server.timeout_s).config


def _describe(config: ModelConfig) -> str:
    for accelerator in config.optimization.execution_accelerators.gpu_execution_accelerator:
        if accelerator.name == "tensorrt":
            precision = accelerator.parameters.get("precision_mode", "FP32").lower()
            return f"Triton with TensorRT, {precision.replace('fp32', 'f32')}"
    on_gpu = any(group.kind == group.KIND_GPU for group in config.instance_group)
    return f"Triton with ONNX Runtime on {'a GPU' if on_gpu else 'the CPU'}, f32"
