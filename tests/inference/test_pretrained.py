import json
import re

import pytest
import torch
import transformers as hf
from safetensors.torch import load_file, save_file

from roadmesh.domain.errors import InputError
from roadmesh.inference.calibration import calibration_picture
from roadmesh.inference.pretrained import PretrainedDetector
from tests.inference.tiny import tiny_detector

PICTURE = torch.from_numpy(calibration_picture(0, 160, 96))[None]


@pytest.fixture
def folder(tmp_path):
    return tiny_detector(tmp_path)


def refused(folder, cause):
    with pytest.raises(InputError, match=f"^{re.escape(str(folder))} .*{cause}"):
        PretrainedDetector(str(folder))


@pytest.mark.parametrize("classes", [("cat", "dog"), ("person", "bicycle"), ("LABEL_0", "LABEL_1")])
def test_a_model_with_no_vehicle_class_is_refused_with_the_classes_it_has(tmp_path, classes):
    refused(tiny_detector(tmp_path, classes=classes), f"no class named car.*{', '.join(classes)}")


def test_a_model_that_is_no_detector_is_refused(tmp_path):
    hf.ResNetConfig().save_pretrained(tmp_path)
    refused(tmp_path, "object detector: it is a resnet model")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("model.safetensors", "deserializing"),
        ("config.json", "not a valid JSON"),
        ("preprocessor_config.json", "not a valid JSON"),
    ],
)
def test_a_file_that_is_cut_off_is_refused(folder, name, cause):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    refused(folder, cause)


def test_missing_weights_are_not_made_up(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if "classifier" not in k}, folder / "model.safetensors")
    refused(folder, "its weights lack class_labels_classifier")


def test_pickled_weights_are_not_loaded(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    refused(folder, "no file named model.safetensors")


def test_code_that_comes_with_a_model_is_not_run(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    refused(tmp_path, "custom code")
    assert not (tmp_path / "ran").exists()


def test_weights_saved_in_half_precision_run_in_full(tmp_path):
    module = PretrainedDetector(str(tiny_detector(tmp_path, dtype=torch.float16)))
    assert {weight.dtype for weight in module.parameters()} == {torch.float32}


@pytest.mark.parametrize("kind", ["detr", "d_fine", "rt_detr", "rt_detr_v2"])
def test_the_half_precision_that_a_gpu_uses_gives_full_precision_outputs(tmp_path, kind):
    module = PretrainedDetector(str(tiny_detector(tmp_path, kind)))
    with torch.inference_mode():
        full, _ = module(PICTURE)
        scores, boxes = module.half()(PICTURE)
    assert (scores.dtype, boxes.dtype) == (torch.float32, torch.float32)
    assert boxes.isfinite().all()
    torch.testing.assert_close(scores.amax(1), full.amax(1), atol=0.05, rtol=0)


@pytest.mark.parametrize(
    "settings",
    [
        {"image_processor_type": "RTDetrImageProcessor"},
        {"image_processor_type": "RTDetrImageProcessor", "do_rescale": False},
        {"image_processor_type": "DetrImageProcessor", "image_mean": [0.1, 0.5, 0.9], "rescale_factor": 0.01},
        {"feature_extractor_type": "DetrFeatureExtractor", "size": 800, "max_size": 1333},
    ],
)
def test_pixels_are_scaled_as_the_models_own_processor_does(folder, settings):
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    module, seen = PretrainedDetector(str(folder)), {}
    module.model.register_forward_pre_hook(lambda _, __, inputs: seen.update(inputs), with_kwargs=True)
    module(PICTURE)
    processor = hf.AutoImageProcessor.from_pretrained(folder)
    expected = processor(PICTURE[0].flip(-1).numpy(), do_resize=False, return_tensors="pt")
    torch.testing.assert_close(seen["pixel_values"], expected["pixel_values"].float())
