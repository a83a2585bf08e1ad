"""The default detector, as `roadmesh models` prepared it."""

import csv
import os
import subprocess
import sys

import cv2
import pytest

from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import as_boxes, iou
from roadmesh.domain.labels import is_vehicle
from roadmesh.inference.models import Models
from tests.support import rows, shared

PHOTOS = ("kitti-000003.jpg", "kitti-000007.jpg", "kitti-000010.jpg", "coco-val-000000001584.jpg")


@pytest.mark.parametrize("precision", ["auto", "f32"])
def test_it_finds_the_near_vehicles_in_street_photographs(precision):
    with shared("detection/labels.csv").open() as file:
        labels = [row for row in csv.DictReader(file) if row["label"] != "ignore"]
    detector = Models(Config(device="cpu", precision=precision)).detector(DEFAULT_DETECTOR)
    pictures = [cv2.imread(str(shared(f"detection/images/{name}"))) for name in PHOTOS]
    for name, detections in zip(PHOTOS, detector.detect(pictures), strict=True):
        rects = [[float(r[k]) for k in ("x", "y", "width", "height")] for r in labels if r["image"] == name]
        near = as_boxes([(x, y, x + width, y + height) for x, y, width, height in rects if height >= 40])
        found = as_boxes([d.box for d in detections if is_vehicle(d.label) and d.confidence > 0.5])
        assert iou(near, found).max(axis=1).min() > 0.5, name


def test_once_cached_it_needs_nothing_from_hugging_face(tmp_path):
    online = rows("models", "--device", "cpu")
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("HF_HUB_OFFLINE", "1")
        environment.setenv("HF_HOME", str(tmp_path))
        assert rows("models", "--device", "cpu") == online
    assert online[0]["model"] == DEFAULT_DETECTOR


def test_a_configurations_detectors_are_each_listed_once(tmp_path):
    (tmp_path / "c.yaml").write_text("cameras: {a: {detector: background}, b: {detector: background}}")
    listed = rows("models", "--config", tmp_path / "c.yaml")
    assert [row["model"] for row in listed if row["role"] == "detector"] == [DEFAULT_DETECTOR, "background"]


def test_openvino_loads_no_telemetry(tmp_path):
    code = "import roadmesh.inference.openvino_cpu, sys; print([n for n, m in sys.modules.items() if m])"
    environment = os.environ | {"HOME": str(tmp_path)}
    modules = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert "'openvino'" in modules and "openvino_telemetry" not in modules
    assert not (tmp_path / "intel").exists()
