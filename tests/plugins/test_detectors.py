"""Detectors that are registered by name: their versions, and the places where the name then serves."""

import json
import shutil

import numpy as np
import onnxruntime
import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.inference.models import Models
from roadmesh.inference.registry import Detectors
from stack.scratch import fresh_name
from stack.triton import Triton
from tests.inference.painted import CLASSES, painted
from tests.plugins.commands import PLACED, invoke, rows
from tests.scenes import RED, Car, film, passing, road


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROADMESH_MODELS", str(tmp_path / "cache"))
    (tmp_path / "site.yaml").write_text("{data: data, device: cpu}")


def register(name, *options, layout="yolov8", **export):
    file = painted("best.onnx", layout, **export)
    command = ("plugins", "register", name, file, "--layout", layout, "--labels", CLASSES, *options)
    (row,) = rows(*command, "--config", "site.yaml")
    return row


def listed():
    found = rows("plugins", "list", "--config", "site.yaml")
    return [(row["version"], row["owner"], row["current"]) for row in found if row["name"] == "paint"]


def street():
    Car(None, {0: 200, 1: 200}).draw(picture := road(), 0)
    return picture


def test_versions_never_change_and_each_is_a_lineage_of_its_own(tmp_path):
    assert register("paint", "--owner", "Vision team")["version"] == "1"
    assert register("paint")["version"] == "1", "the same model again is no new version"
    with pytest.raises(InputError, match="paint@1 is registered, and is another model"):
        register("paint", "--version", "1", "--fit", "stretch")
    register("paint", "--version", "0.9", "--owner", "Ops")
    assert listed() == [("1", "Vision team", False), ("0.9", "Ops", True)]

    models = Models(Config(data="data", device="cpu"))
    old, new, newest = (models.detector(name).identity for name in ("paint@1", "paint@0.9", "paint"))
    assert old != new == newest and new.startswith("paint@0.9 ")
    with pytest.raises(InputError, match=r"paint@3 .* which has paint@1, paint@0\.9"):
        models.detector("paint@3")

    with pytest.raises(InputError, match="--yes"):
        invoke("plugins", "unregister", "paint", "--data", "data")
    invoke("plugins", "unregister", "paint@0.9", "--yes", "--data", "data")
    assert listed() == [("1", "Vision team", True)]
    invoke("plugins", "unregister", "paint", "--yes", "--data", "data")
    assert not [path for path in (tmp_path / "data/registry").rglob("*") if path.is_file()]


def test_its_name_serves_as_an_option_and_as_a_nodes_parameter(tmp_path):
    register("paint")
    (tmp_path / "paint").mkdir()  # As the folder that it was trained in might be called.
    clip = film(tmp_path / "gate.mp4", [passing("KT482HX", 0.2, 2.5)], 3)
    (sighting,) = rows("process", clip, *PLACED, "--detector", "paint", "--config", "site.yaml")
    assert (sighting["plate"], sighting["label"]) == ("KT482HX", "car")
    nodes = "{decode: , detect: {inputs: decode, parameters: {model: paint@1}}}"
    (tmp_path / "my.yaml").write_text(f"{{name: my, nodes: {nodes}}}")
    result = invoke("tasks", "run", "my.yaml", clip, *PLACED, "--config", "site.yaml")
    assert "car" in result.stdout and "Reused: decode, detect" in result.stderr


def test_another_machine_fetches_it_from_a_bucket(tmp_path, started):
    bucket = started("seaweedfs").settings(fresh_name())
    (tmp_path / "site.yaml").write_text(json.dumps({"data": "data", "storage": bucket}, default=str))
    register("paint")
    other = Config(data="elsewhere", storage=bucket, device="cpu")
    assert [found.label for found in Models(other).detector("paint").detect([street()])[0]] == ["car"]
    shutil.rmtree(tmp_path / "cache")
    blobs = Detectors(other).blobs
    blobs.delete(dict(blobs.list("detectors/files")))
    with pytest.raises(UnavailableError, match="register it again"):
        Models(other).detector("paint")
    register("paint")
    assert Detectors(other).prepared("paint").onnx.is_file()
    invoke("plugins", "unregister", "paint", "--yes", "--config", "site.yaml")
    assert not list(blobs.list())


def test_triton_serves_it_to_a_machine_with_no_registry(tmp_path):
    register("paint")
    register("any", layout="yolov5", shape=("batch", 3, "height", "width"))
    register("lists", layout="boxes")
    (tmp_path / "all.yaml").write_text(
        "{data: data, detector: paint@1, cameras: {a: {detector: any}, b: {detector: lists}}}"
    )
    invoke("models", "--config", "all.yaml", "--repository", "repository")
    for text_model in tmp_path.glob("repository/text_*"):
        shutil.rmtree(text_model)
    local, server = Models(Config(data="data", device="cpu")), Triton(tmp_path)
    server.repository = tmp_path / "repository"
    try:
        server.start()
        remote = Models(Config(data="elsewhere", triton={"address": server.address}))
        for name, batch_size in {"paint@1": 1, "any": 8, "lists": 1}.items():
            served, ([expected],) = remote.detector(name), local.detector(name).detect([street()])
            [found], nothing = served.detect([street(), road()])
            assert (found.box, nothing) == (pytest.approx(expected.box, abs=0.01), [])
            assert served.batch_size == batch_size
            assert served.identity.split(",")[0] == local.detector(name).identity.split(",")[0]
    finally:
        server.kill()
    # NVIDIA's back end runs a whole batch at once. The stack's does not.
    session = onnxruntime.InferenceSession(*tmp_path.glob("repository/detector_any/*/model.onnx"))
    scores, _ = session.run(
        None, {"images": np.array([np.full((64, 96, 3), bgr, np.uint8) for bgr in (0, RED)])}
    )
    assert scores.max(axis=(1, 2)) == pytest.approx([0.01, 0.8])


def test_a_hugging_face_folder_is_not_needed_once_it_is_registered(tmp_path, monkeypatch):
    from roadmesh.inference import cache, export
    from roadmesh.inference.pretrained import PretrainedDetector
    from tests.inference.tiny import tiny_detector

    monkeypatch.setattr(cache, "_export", export.export)
    monkeypatch.setattr(export, "_CALIBRATION_PICTURES", 1)
    folder, config = tiny_detector(tmp_path / "trained"), Config(data="data", device="cpu")
    invoke("plugins", "register", "tiny", folder, "--data", "data")
    expected = Models(config).detector(str(folder)).detect([street()])
    shutil.rmtree(folder)
    shutil.rmtree(tmp_path / "cache")
    detector, registry = Models(config).detector("tiny"), Detectors(config)
    assert expected[0] and detector.detect([street()]) == expected
    for_a_gpu = PretrainedDetector(str(registry.fetched(registry.entry("tiny"), "original")))
    assert for_a_gpu.spec == detector.spec


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("plugins register paint best.onnx", "--layout"),
        ("plugins register paint gone.onnx", "no such file"),
        ("plugins register paint some/name --layout detr", "is for an ONNX file"),
        ("plugins register ../paint best.onnx --layout detr", "cannot name a detector"),
        ("plugins register background best.onnx --layout detr", "cannot name a detector"),
        ("plugins register paint best.onnx --layout detr --version a/b", "--version"),
        ("plugins register paint best.onnx --layout detr --labels gone.txt", "--labels: gone.txt"),
        ("plugins register paint best.onnx --layout detr --labels coco", "coco80"),
        ("plugins unregister paint", "not registered"),
        ("models best.onnx", "roadmesh plugins register"),
        ("models paint", "not registered"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, arguments, cause):
    (tmp_path / "best.onnx").touch()
    with pytest.raises(InputError, match=cause):
        invoke(*arguments.split(), "--data", "data")
