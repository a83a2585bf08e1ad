"""Exports a Hugging Face detector to ONNX, and quantises most of it. Needs the export extra."""

import logging
import os
import sys
import threading
import warnings
from pathlib import Path

import nncf
import openvino as ov
import torch

from roadmesh.domain.errors import InputError
from roadmesh.inference import appearance_torch
from roadmesh.inference.cache import REFUSED, PreparedDetector
from roadmesh.inference.calibration import calibration_picture
from roadmesh.inference.pretrained import PretrainedDetector

_CALIBRATION_PICTURES = 32
# Attention stays in f32. In 8 bits it saves a further 6% of the time, and costs 3% of average precision.
_QUANTISED = "backbone|input_projection|/fc[12]/"


def export(name: str, folder: Path) -> None:
    """Fills `folder` with all that serving on a CPU needs."""
    nncf.set_log_level(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # The tracer warns of every shape check.
        module = PretrainedDetector(name)
        prepared = PreparedDetector(folder)
        width, height = module.spec.input_size(1280, 720)
        free_axes = {0: "batch"} if module.spec.size else {0: "batch", 1: "rows", 2: "columns"}
        torch.onnx.export(
            module,
            (torch.zeros(1, height, width, 3, dtype=torch.uint8),),
            prepared.onnx,
            input_names=["images"],
            output_names=["scores", "boxes"],
            dynamic_axes={"images": free_axes, "scores": {0: "batch"}, "boxes": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )
        pictures = [calibration_picture(seed, width, height)[None] for seed in range(_CALIBRATION_PICTURES)]
        quantised = nncf.quantize(
            ov.Core().read_model(prepared.onnx),
            nncf.Dataset(pictures),
            subset_size=len(pictures),
            preset=nncf.QuantizationPreset.MIXED,
            ignored_scope=nncf.IgnoredScope(patterns=[f"^(?!.*({_QUANTISED})).*"], validate=False),
        )
        ov.save_model(quantised, prepared.int8, compress_to_fp16=False)
        prepared.write_manifest(module.spec)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # The parent never writes, so this returns when it has gone.
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        (appearance_torch.export if sys.argv[3:] else export)(sys.argv[1], Path(sys.argv[2]))
    except InputError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(REFUSED)  # No library may print after the reason.
