"""The detector on an NVIDIA GPU, through torch in half precision. Needs the export extra."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch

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

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        results: list[tuple[Floats, ...]] = []
        try:
            with torch.inference_mode():
                for _, alike in groupby(images, key=lambda image: image.shape):
                    scores, boxes = self._module(torch.from_numpy(np.stack(list(alike))).cuda())
                    results.extend(zip(scores.cpu().numpy(), boxes.cpu().numpy(), strict=True))
        except RuntimeError as error:
            raise UnavailableError(f"the GPU failed: {error}") from error
        return results
