"""A Hugging Face detector as a torch module with roadmesh's inputs and outputs. Needs the export extra."""

import json
from pathlib import Path

import torch
import transformers
from transformers.utils import cached_file

from roadmesh.domain.errors import InputError
from roadmesh.inference.detector import DetectorSpec

_IMAGENET_MEAN, _IMAGENET_STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


class PretrainedDetector(torch.nn.Module):  # type: ignore[misc]
    """(B, H, W, 3) BGR uint8 in; (B, Q, classes) scores and (B, Q, 4) cxcywh boxes out."""

    def __init__(self, name: str) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.model = transformers.AutoModelForObjectDetection.from_pretrained(name, use_safetensors=True)
            preprocessing = json.loads(Path(cached_file(name, "preprocessor_config.json")).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(
                f"{name} could not be loaded as a Hugging Face object detector, by name or from a folder: "
                f"{str(error).splitlines()[0]}"
            ) from None
        size, names = preprocessing.get("size"), self.model.config.id2label
        self.spec = DetectorSpec(
            classes=[names.get(column, "") for column in range(max(names) + 1)],
            size=(size["width"], size["height"]) if isinstance(size, dict) and size.get("width") else None,
        )
        if not self.spec.labels():
            raise InputError(f"{name} has no class for a car, truck, bus, motorcycle, bicycle or person")
        normalised = preprocessing.get("do_normalize", True)
        mean = preprocessing.get("image_mean", _IMAGENET_MEAN) if normalised else [0.0] * 3
        std = preprocessing.get("image_std", _IMAGENET_STD) if normalised else [1.0] * 3
        self.register_buffer("mean", 255 * torch.tensor(mean).view(1, 3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(std).view(1, 3, 1, 1))
        self.eval()

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        rgb = images.permute(0, 3, 1, 2).to(self.mean.dtype)[:, [2, 1, 0]]
        output = self.model(pixel_values=(rgb - self.mean) / self.std)
        logits = output.logits.float()
        # DETR has a last column for "no object", and a softmax. Its successors score each class alone.
        exclusive = logits.shape[-1] > len(self.spec.classes)
        return logits.softmax(-1)[..., :-1] if exclusive else logits.sigmoid(), output.pred_boxes.float()
