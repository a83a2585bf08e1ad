"""Exported detectors on OpenVINO, against transformers' own processor, model and post-processing."""

import numpy as np
import pytest
import torch
import transformers as hf

from roadmesh.inference.cache import PreparedDetector
from roadmesh.inference.calibration import calibration_picture
from roadmesh.inference.detector import NeuralDetector
from roadmesh.inference.export import export
from roadmesh.inference.openvino_cpu import OpenVinoNetwork, _core, detector_network
from tests.inference.tiny import tiny_detector

LABELS = {1: "car", 2: "person", 3: "motorcycle"}


class Exported:
    def __init__(self, folder, kind):
        source = tiny_detector(folder / "source", kind)
        export(str(source), folder)
        self.prepared = PreparedDetector(folder)
        self.ours = NeuralDetector(detector_network(self.prepared, "f32"), *self.prepared.read_manifest())
        self.model = hf.AutoModelForObjectDetection.from_pretrained(source)
        self.processor = hf.AutoImageProcessor.from_pretrained(source)
        # Upright, so that a model of free size runs at another size than it was traced at.
        self.picture = calibration_picture(100, *self.ours.spec.input_size(720, 1280))

    def reference(self):
        inputs = self.processor(self.picture[..., ::-1].copy(), do_resize=False, return_tensors="pt")
        with torch.inference_mode():
            return self.model(**inputs)


@pytest.fixture(scope="module", params=["detr", "d_fine", "rt_detr", "rt_detr_v2"])
def exported(request, tmp_path_factory):
    return Exported(tmp_path_factory.mktemp(request.param), request.param)


def test_every_query_has_the_box_that_transformers_gives_it(exported):
    (_, boxes), (_, swapped) = exported.ours.network.run([exported.picture, exported.picture[..., ::-1]])
    expected = exported.reference().pred_boxes[0].numpy()
    assert boxes == pytest.approx(expected, abs=2e-5)
    assert swapped != pytest.approx(expected, abs=2e-5), "the model must tell RGB from BGR"


def test_detections_have_transformers_labels_scores_and_pixels(exported):
    frame = exported.picture.repeat(2, axis=0).repeat(2, axis=1)
    rows, columns = frame.shape[:2]
    (theirs,) = exported.processor.post_process_object_detection(exported.reference(), 0, [(rows, columns)])
    boxes = theirs["boxes"].numpy().clip(0, [columns, rows, columns, rows])
    # transformers lists only its best scores.
    found = [d for d in exported.ours.detect([frame])[0] if d.confidence > theirs["scores"].min() - 1e-4]
    assert found
    for detection in found:
        same = np.flatnonzero(np.abs(boxes - detection.box).max(axis=1) < 0.05)
        scores = [
            theirs["scores"][i] for i in same if LABELS.get(int(theirs["labels"][i])) == detection.label
        ]
        assert pytest.approx(detection.confidence, abs=1e-4) in [float(score) for score in scores]


def test_a_frame_is_scaled_much_as_transformers_scales_it(exported):
    frame = calibration_picture(101, 1280, 720)
    ours = exported.ours.prepare(frame)
    size = {} if exported.ours.spec.size else {"size": {"height": ours.shape[0], "width": ours.shape[1]}}
    theirs = exported.processor(frame, do_rescale=False, do_normalize=False, return_tensors="pt", **size)
    assert np.abs(theirs["pixel_values"][0].permute(1, 2, 0).float().numpy() - ours).mean() < 3


def test_the_manifest_keeps_the_input_size_and_the_scale_of_scores(exported):
    spec = exported.ours.spec
    is_detr = exported.model.config.model_type == "detr"
    assert (spec.size, spec.clear_confidence) == ((None, 0.9) if is_detr else ((160, 96), 0.5))


def test_attention_is_not_quantised_and_the_rest_runs(exported):
    model = _core().read_model(exported.prepared.int8)
    quantised = [op for op in model.get_ops() if op.get_type_name() == "FakeQuantize"]
    assert quantised
    assert not [op for op in quantised if "attn" in op.get_friendly_name()]
    ((scores, boxes),) = OpenVinoNetwork(model, "int8", "LATENCY").run([exported.picture])
    assert (scores.shape, boxes.shape) == ((12, 4), (12, 4))
    assert ((scores >= 0) & (scores <= 1)).all() and np.isfinite(boxes).all()
