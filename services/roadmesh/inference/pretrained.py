"""A Hugging Face detector as a torch module with roadmesh's inputs and outputs. Needs the export extra."""

from pathlib import Path
from typing import Any

import torch
import transformers

from roadmesh.domain.errors import InputError
from roadmesh.inference.detector import CLEAR_SIGMOID, DetectorSpec

# These have a last column for "no object", and a softmax. Their successors score each class alone.
_WITH_SOFTMAX = ("detr", "table-transformer", "yolos")


class PretrainedDetector(torch.nn.Module):  # type: ignore[misc]
    """(B, H, W, 3) BGR uint8 in; (B, Q, classes) scores and (B, Q, 4) cxcywh boxes out."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model, processor = _load(name)
        config, size = self.model.config, dict(processor.size)
        self._softmax = config.model_type in _WITH_SOFTMAX
        self.spec = DetectorSpec(
            classes=[config.id2label.get(column, "") for column in range(config.num_labels)],
            size=(size["width"], size["height"]) if size.get("width") else None,
            clear_confidence=DetectorSpec.clear_confidence if self._softmax else CLEAR_SIGMOID,
        )
        self.spec.check_classes(name)
        white = 1 / processor.rescale_factor if processor.do_rescale else 1.0
        mean, std = (processor.image_mean, processor.image_std) if processor.do_normalize else (0.0, 1.0)
        self.register_buffer("mean", white * torch.tensor(mean).view(1, -1, 1, 1))
        self.register_buffer("std", white * torch.tensor(std).view(1, -1, 1, 1))
        # A list would be copied to the GPU in each call, which a CUDA graph cannot do.
        self.register_buffer("to_rgb", torch.tensor([2, 1, 0]))
        self.eval()

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        rgb = images.permute(0, 3, 1, 2).to(self.mean.dtype)[:, self.to_rgb]
        output = self.model(pixel_values=(rgb - self.mean) / self.std)
        logits = output.logits.float()
        scores = logits.softmax(-1)[..., :-1] if self._softmax else logits.sigmoid()
        return scores, output.pred_boxes.float()


def _load(name: str) -> tuple[Any, Any]:
    """The model and its image processor. Neither code nor pickles that come with a model are run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if type(config) not in transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING:
            raise ValueError(f"it is a {config.model_type} model")
        processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
        model, loading = transformers.AutoModelForObjectDetection.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
        # transformers fills these with random numbers.
        if missing := dict(model.named_parameters()).keys() & loading["missing_keys"]:
            raise ValueError(f"its weights lack {min(missing)}")
    except Exception as error:  # The hub, safetensors, timm and transformers each have their own kinds.
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, OSError) and not Path(name).is_dir():
            raise InputError(
                f"{name} is no folder, and could not be fetched from Hugging Face; "
                f"check the name and the network: {cause}"
            ) from None
        raise InputError(f"{name} could not be loaded as a Hugging Face object detector: {cause}") from None
    return model, processor
