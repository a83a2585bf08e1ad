"""Hugging Face detectors with random weights, small enough to export in seconds."""

import torch
import transformers as hf

from roadmesh.inference.calibration import calibration_picture

CLASSES = ("dog", "car", "person", "motorbike")

_HYBRID = {
    "encoder_in_channels": [16, 16, 16],
    "decoder_in_channels": [32, 32, 32],
    "encoder_hidden_dim": 32,
    "encoder_ffn_dim": 32,
    "encoder_attention_heads": 2,
    "d_model": 32,
    "decoder_ffn_dim": 32,
    "decoder_attention_heads": 2,
    "decoder_layers": 2,
    "num_queries": 12,
}
_RESNET = {"embedding_size": 8, "hidden_sizes": [16] * 4, "depths": [1] * 4}
_HGNET = _RESNET | {
    "stem_channels": [3, 8, 16],
    "stage_in_channels": [16] * 4,
    "stage_mid_channels": [8] * 4,
    "stage_out_channels": [16] * 4,
    "stage_num_blocks": [1] * 4,
    "stage_numb_of_layers": [1] * 4,
}
_LEVELS = {"out_indices": [2, 3, 4]}


def _config(kind):
    if kind == "d_fine":
        return hf.DFineConfig(backbone_config=hf.HGNetV2Config(**_HGNET, **_LEVELS), **_HYBRID)
    if kind == "detr":
        return hf.DetrConfig(
            backbone_config=hf.ResNetConfig(**_RESNET, out_indices=[4]),
            **{name: _HYBRID[name] for name in ("d_model", "encoder_ffn_dim", "decoder_ffn_dim")},
            encoder_layers=1,
            decoder_layers=1,
            num_queries=12,
        )
    backbone = hf.RTDetrResNetConfig(**_RESNET, **_LEVELS)
    return hf.AutoConfig.for_model(kind, backbone_config=backbone, **_HYBRID)


def tiny_detector(folder, kind="detr", classes=CLASSES, seed=0, dtype=torch.float32):
    torch.manual_seed(seed)
    config = _config(kind)
    config.id2label = dict(enumerate(classes))
    model = hf.AutoModelForObjectDetection.from_config(config)
    # With the usual initial weights, the outputs would hardly depend on the picture.
    for layer in model.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
            torch.nn.init.normal_(layer.weight, std=layer.weight[0].numel() ** -0.5)
            if layer.bias is not None:
                torch.nn.init.zeros_(layer.bias)
    model.eval()
    for layer in model.modules():
        if isinstance(
            layer, torch.nn.BatchNorm2d
        ):  # One pass scales these, so that the signal does not fade.
            layer.train().momentum = 1
    with torch.no_grad():
        model(pixel_values=torch.from_numpy(calibration_picture(0, 160, 96)).permute(2, 0, 1)[None] / 255)
    if kind == "detr":  # A flat softmax would leave every score too low to be a detection.
        model.class_labels_classifier.bias.data[1] = 4
    model.to(dtype).save_pretrained(folder)
    fixed = {"size": {"width": 160, "height": 96}}
    (hf.DetrImageProcessor() if kind == "detr" else hf.RTDetrImageProcessor(**fixed)).save_pretrained(folder)
    return folder
