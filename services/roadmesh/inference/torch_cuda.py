"""The detector on an NVIDIA GPU, through torch in half precision. Needs the export extra."""

from collections.abc import Sequence

import numpy as np
import torch

from roadmesh.domain.arrays import gpu_faults, namespace
from roadmesh.domain.boxes import Floats, Image
from roadmesh.domain.errors import UnavailableError
from roadmesh.inference.pretrained import PretrainedDetector


class TorchCudaNetwork:
    batch_size = 16

    def __init__(self, module: PretrainedDetector) -> None:
        try:
            self._module = module.to("cuda", torch.float16)
        except RuntimeError as error:
            raise UnavailableError(f"the GPU could not load the detector: {error}") from error
        self.description = f"torch on {torch.cuda.get_device_name()}, fp16"

    @gpu_faults()
    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        """Pictures of one shape. A picture that is CuPy's is not copied, and its outputs are CuPy's too."""
        outputs = self._module(torch.stack([torch.from_dlpack(image).cuda() for image in images]))
        spaces = [namespace(image) for image in images]
        placed = {xp: [xp.from_dlpack(o.cpu() if xp is np else o) for o in outputs] for xp in set(spaces)}
        return [tuple(output[index] for output in placed[xp]) for index, xp in enumerate(spaces)]
