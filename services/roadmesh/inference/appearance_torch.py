"""A DINOv2 model as the appearance model's backbone. Needs the export extra."""

import warnings
from pathlib import Path
from typing import Any, cast

import torch
import transformers

from roadmesh.domain.errors import InputError
from roadmesh.inference.appearance import ONNX, SIDE_PX
from roadmesh.inference.network import Network
from roadmesh.inference.pretrained import PretrainedDetector
from roadmesh.inference.torch_cuda import TorchCudaNetwork

# Its later blocks learn what a thing is, and forget which one: docs/reid.md has the measurements.
_DEPTH_SHARE = 7 / 12
# Of the crop's side. Its corners are road.
_CENTRE_SPREAD = 0.25
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Backbone(torch.nn.Module):  # type: ignore[misc]
    """(B, SIDE_PX, SIDE_PX, 3) BGR uint8 in; (B, D) out: the mean of its patches, weighted to the centre."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = _load(name)
        blocks, embeddings = self.model.encoder.layer, self.model.embeddings
        del blocks[round(len(blocks) * _DEPTH_SHARE) :]
        patches = SIDE_PX // self.model.config.patch_size
        tokens = torch.zeros(1, patches**2 + 1, self.model.config.hidden_size)
        self.register_buffer(
            "positions", embeddings.interpolate_pos_encoding(tokens, SIDE_PX, SIDE_PX).detach()
        )
        along = torch.exp(-((torch.linspace(-0.5, 0.5, patches) / _CENTRE_SPREAD) ** 2) / 2)
        self.register_buffer("shares", torch.outer(along, along).view(1, -1, 1) / along.sum() ** 2)
        self.register_buffer("mean", 255 * torch.tensor(_MEAN).view(1, -1, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(_STD).view(1, -1, 1, 1))
        self.register_buffer("to_rgb", torch.tensor([2, 1, 0]))
        self.eval()

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor]:
        rgb = images.to(self.mean.dtype).permute(0, 3, 1, 2)[:, self.to_rgb]
        embeddings = self.model.embeddings
        patches = embeddings.patch_embeddings((rgb - self.mean) / self.std)
        tokens = (
            torch.cat([embeddings.cls_token.expand(patches.shape[0], -1, -1), patches], 1) + self.positions
        )
        for block in self.model.encoder.layer:
            tokens = block(tokens)
        return ((tokens[:, 1:].float() * self.shares.float()).sum(1),)


def cuda_network(name: str) -> Network:
    return TorchCudaNetwork(cast(PretrainedDetector, Backbone(name)))


def export(name: str, folder: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # The tracer warns of every shape check.
        torch.onnx.export(
            Backbone(name),
            (torch.zeros(2, SIDE_PX, SIDE_PX, 3, dtype=torch.uint8),),
            folder / ONNX,
            input_names=["images"],
            output_names=["features"],
            dynamic_axes={"images": {0: "batch"}, "features": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )


def _load(name: str) -> Any:
    """Neither code nor pickles that come with a model are run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        kind = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
        if kind != "dinov2":
            raise ValueError(f"it is a {kind} model")
        model, loading = transformers.Dinov2Model.from_pretrained(
            name, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
        if loading["missing_keys"]:  # transformers fills these with random numbers.
            raise ValueError(f"its weights lack {min(loading['missing_keys'])}")
    except Exception as error:  # The hub, safetensors and transformers each have their own kinds.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"reid.model: {name} could not be fetched, or loaded as a DINOv2 model: {cause}"
        ) from None
    return model
