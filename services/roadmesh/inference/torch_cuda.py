"""The detector on an NVIDIA GPU, through torch in half precision. Needs the export extra."""

import threading
from collections.abc import Sequence

import numpy as np
import torch

from roadmesh.domain.arrays import gpu_faults, namespace
from roadmesh.domain.boxes import Floats, Image
from roadmesh.domain.errors import UnavailableError
from roadmesh.inference.pretrained import PretrainedDetector

# Others copy from the host as they run, or are not known not to, and a CUDA graph cannot hold that.
_RECORDABLE = ("detr",)
_FROZEN_EPSILON = 1e-5
_recording = threading.Lock()  # torch allows one at a time in a process.


class TorchCudaNetwork:
    """It serves one caller at a time."""

    batch_size = 16

    def __init__(self, module: PretrainedDetector) -> None:
        try:
            # On the default stream, every camera's CuPy would wait for each batch.
            self._stream = torch.cuda.Stream()
            with torch.cuda.stream(self._stream):
                self._module = in_half_precision(module).to("cuda", memory_format=torch.channels_last)
        except RuntimeError as error:
            raise UnavailableError(f"the GPU could not load the detector: {error}") from error
        self.description = f"torch on {torch.cuda.get_device_name()}, fp16"
        self._graphs: dict[tuple[int, ...], _Graph] = {}

    @gpu_faults()
    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        """Pictures of one shape. A picture that is CuPy's stays on the GPU, and so do its outputs."""
        with torch.cuda.stream(self._stream):
            outputs = self._forward(torch.stack([torch.from_dlpack(image).cuda() for image in images]))
        self._stream.synchronize()
        spaces = [namespace(image) for image in images]
        placed = {xp: [xp.from_dlpack(o.cpu() if xp is np else o) for o in outputs] for xp in set(spaces)}
        return [tuple(output[index] for output in placed[xp]) for index, xp in enumerate(spaces)]

    def _forward(self, batch: torch.Tensor) -> Sequence[torch.Tensor]:
        if self._module.model.config.model_type not in _RECORDABLE:
            return tuple(self._module(batch))
        # Each shape is slow at first and keeps memory, so a batch is rounded up to a power of two.
        shape = (1 << (len(batch) - 1).bit_length(), *batch.shape[1:])
        if shape not in self._graphs:
            self._graphs[shape] = _Graph(self._module, shape, next(iter(self._graphs.values()), None))
        return self._graphs[shape](batch)


class _Graph:
    """The module's kernels for one shape, launched as one. Python is slower to launch them than they run."""

    def __init__(self, module: PretrainedDetector, shape: Sequence[int], sharing: "_Graph | None") -> None:
        self._input = torch.zeros(shape, dtype=torch.uint8, device="cuda")
        module(self._input)  # The libraries choose their kernels, which they may not do while recorded.
        self._graph: torch.cuda.CUDAGraph = torch.cuda.CUDAGraph()
        with _recording:
            # Not `torch.cuda.graph`, which waits for the whole device. Other threads go on using it.
            self._graph.capture_begin(sharing and sharing._graph.pool(), capture_error_mode="thread_local")
            try:
                self._outputs = module(self._input)
            finally:
                self._graph.capture_end()

    def __call__(self, batch: torch.Tensor) -> Sequence[torch.Tensor]:
        self._input[: len(batch)] = batch
        self._graph.replay()
        # The next replay overwrites them, also that of a graph which shares this one's memory.
        return [output[: len(batch)].clone() for output in self._outputs]


def in_half_precision(module: PretrainedDetector) -> PretrainedDetector:
    """Changes it in place. Frozen batch norms become torch's own, in f32: one kernel each, and not seven."""
    norms = {
        name: _batch_norm(layer)
        for name, layer in module.named_modules()
        if type(layer).__name__.endswith("FrozenBatchNorm2d")
    }
    module.half()
    for name, norm in norms.items():
        module.set_submodule(name, norm)
    return module


def _batch_norm(frozen: torch.nn.Module) -> torch.nn.Module:
    norm = torch.nn.BatchNorm2d(len(frozen.weight), getattr(frozen, "eps", _FROZEN_EPSILON))
    norm.load_state_dict(frozen.state_dict(), strict=False)
    return norm.eval()
