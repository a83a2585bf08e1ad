"""Users' ONNX detectors, registered and then run by name."""

import json

import cv2
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper

from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import as_boxes, iou
from roadmesh.domain.errors import InputError
from roadmesh.inference.cache import prepared_detector
from roadmesh.inference.detector import DetectorSpec
from roadmesh.inference.foreign.description import Description
from roadmesh.inference.foreign.labels import Labels, labels_of
from roadmesh.inference.models import Models
from roadmesh.inference.registering import from_onnx, register
from tests.inference.painted import CLASSES, HEIGHT, WIDTH, painted
from tests.scenes import RED
from tests.support import shared

BOX = (300, 120, 620, 400)
FREE = ("batch", 3, "height", "width")


@pytest.fixture
def registered(tmp_path, monkeypatch):
    def detector(path, layout, labels=CLASSES, **options):
        config = Config(data=tmp_path / "data", device="cpu")
        description = Description.usual(layout).overridden(**options)
        with monkeypatch.context() as patch:
            patch.setenv("ROADMESH_MODELS", str(tmp_path / "cache"))
            register(config, "mine", None, "me", from_onnx(path, description, labels and labels_of(labels)))
            return Models(config).detector("mine")

    return detector


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def finds_the_car(detector):
    """In a wide and in a tall picture, and not on an empty road."""
    pictures = [np.full(shape, 110, np.uint8) for shape in ((540, 960, 3), (900, 700, 3), (540, 960, 3))]
    for picture in pictures[:2]:
        picture[BOX[1] : BOX[3], BOX[0] : BOX[2]] = RED
    wide, tall, empty = detector.detect(pictures)
    for (found,) in (wide, tall):
        assert (found.label, found.confidence) == ("car", pytest.approx(0.8, abs=0.01))
        assert found.box == pytest.approx(BOX, abs=4)
    return empty == []


@pytest.mark.parametrize("layout", ["detr", "rt-detr", "yolov5", "yolov8", "yolov10", "yolox", "boxes"])
def test_each_layout_gives_the_box_in_the_frames_own_pixels(registered, path, layout):
    assert finds_the_car(registered(painted(path, layout), layout))


@pytest.mark.parametrize(
    "export",
    [
        {"shape": FREE},
        {"shape": (1, HEIGHT, WIDTH, 3), "kind": TensorProto.UINT8},
        {"kind": TensorProto.FLOAT16},
        {"opset": 11},
        {"opset": 20},
    ],
    ids=str,
)
def test_other_ways_of_exporting_give_the_same(registered, path, export):
    assert finds_the_car(registered(painted(path, "yolov8", **export), "yolov8"))


def test_options_override_what_is_usual_for_the_layout(registered, path):
    painted(path, "rt-detr", FREE)
    detector = registered(path, "rt-detr", size="480 x 288", fit="letterbox")
    assert finds_the_car(detector) and detector.prepare(np.zeros((90, 90, 3), np.uint8)).shape == (
        288,
        480,
        3,
    )
    picture = np.full((200, 200, 3), RED, np.uint8)
    for wrong in ({"channels": "bgr"}, {"scale": 1}, {"mean": "0.5, 0.5, 0.5"}, {"std": "0.5"}):
        assert registered(path, "rt-detr", **wrong).detect([picture]) == [[]]


def test_labels_come_from_the_metadata_and_weights_from_beside_the_file(registered, path):
    painted(path, "yolov8", names="{0: 'dog', 1: 'Lorry', 2: 'Car'}")
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="model.onnx.data")
    detector = registered(path, "yolov8", None)
    assert finds_the_car(detector) and detector.spec.labels() == ["car", "truck"]
    path.with_name("model.onnx.data").unlink()
    with pytest.raises(InputError, match="the weights that belong beside it"):
        registered(path, "yolov8", None)


def test_a_class_can_be_renamed_to_any_vehicle(registered, path):
    detector = registered(painted(path, "yolov10"), "yolov10", "2=vehicle")
    assert [found.label for found in detector.detect([np.full((99, 99, 3), RED, np.uint8)])[0]] == ["vehicle"]


@pytest.mark.parametrize(
    ("made", "layout", "options", "cause"),
    [
        ("yolov8", "yolov5", {}, r"it gives output0 \(1, 7, 1680\), and --layout yolov5 needs"),
        ("yolov5", "yolov8", {}, "needs"),
        ("yolov5", "yolox", {}, "It would fit yolov5$"),
        ("yolox", "yolov5", {}, "boxes in pixels"),
        ("yolov10", "detr", {}, "needs logits"),
        ("detr", "boxes", {}, "needs boxes"),
        ("detr", "rt-detr", {}, "has 4 classes, but its labels are for 3"),
        ("yolov8", "yolov8", {"labels": "coco80"}, "has 3 classes, but its labels are for 80"),
        ("yolov8", "yolov8", {"labels": "7=car"}, "labels are for 8"),
        ("yolov8", "yolov8", {"labels": "a,b,c"}, "no class named car"),
        ("yolov8", "yolov8", {"labels": None}, "give --labels"),
        ("yolov8", "yolov8", {"size": "640"}, "takes only 320x256"),
        ("yolov8", "yolov8", {"size": "large"}, "--size: 'large' should be WIDTHxHEIGHT"),
        ("yolov8", "yolov8", {"mean": "124,116,104"}, "--scale 1"),
        ("yolov8", "yolov8", {"std": "1,1"}, "--std: should be one number, or three"),
    ],
)
def test_a_wrong_description_is_refused_and_leaves_nothing(registered, path, made, layout, options, cause):
    with pytest.raises(InputError, match=cause):
        registered(painted(path, made), layout, **options)
    assert not path.with_name("data").exists()


def test_a_file_that_cannot_be_run_is_refused(registered, path):
    def refused(cause):
        with pytest.raises(InputError, match=f"model.onnx: .*{cause}"):
            registered(path, "yolov8")

    for content in (b"", b"PK\x03\x04 a torch checkpoint", painted(path, "yolov8").read_bytes()[:2000]):
        path.write_bytes(content)
        refused("not an ONNX model")
    painted(path, "yolov8", opset=9)
    refused("opset 9")
    painted(path, "yolov8", (4, 3, 64, 64))
    refused("4 pictures at once")
    model = onnx.load(painted(path, "yolov8"))
    model.graph.node[3].op_type = "Unheard"
    onnx.save(model, path)
    refused("OpenVINO cannot run it.*Unheard")
    model.graph.input.append(helper.make_tensor_value_info("prompt", TensorProto.INT64, [1]))
    onnx.save(model, path)
    refused("an input prompt")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("classes.txt", "\ufeffdog\r\n\r\nfire truck \r\ncar\r\n"),
        ("classes.csv", '"dog",\n"fire truck",\n"car",\n'),
        ("data.yaml", "path: x\nnames:\n  0: dog\n  2: car\n  1: fire truck\n"),
        ("data.YML", "nc: 3\nnames: [dog, fire truck, car]"),
        ("config.json", json.dumps({"id2label": {0: "dog", 1: "fire truck", 2: "car"}}, indent="\t")),
    ],
)
def test_label_files_as_tools_write_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert labels_of(str(tmp_path / name)) == Labels({0: "dog", 1: "fire truck", 2: "car"}, 3)


@given(st.integers(1, 8000), st.integers(1, 8000), st.none() | st.just((640, 384)))
def test_a_letterboxed_picture_fits_and_keeps_its_shape(columns, rows, size):
    spec = DetectorSpec(["car"], size, letterbox=True)
    (width, height), (across, down) = spec.input_size(columns, rows), spec.filled_size(columns, rows)
    assert 0 < across <= width and 0 < down <= height and (across == width or down == height)
    assert abs(across * rows - down * columns) <= max(columns, rows)


def test_the_default_detector_as_a_plain_export_finds_the_same(registered, path, default_models):
    """Its own export, less roadmesh's first and last steps, is what Hugging Face's exporter gives."""
    photo = cv2.imread(str(shared("detection/images/kitti-000010.jpg")))
    prepared = prepared_detector(DEFAULT_DETECTOR)
    model = onnx.load(prepared.onnx)
    nodes = {node.name: node for node in model.graph.node}
    logits = nodes["/Softmax"].input[0]
    kept = [
        n
        for n in model.graph.node
        if n.name.startswith("/model/") or n.op_type in ("Constant", "Identity", "Cast")
    ]
    kept = [node for node in kept if node.input[:1] != nodes["/Transpose"].output[:1]]
    inputs = [helper.make_tensor_value_info(nodes["/Div"].output[0], TensorProto.FLOAT, FREE)]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in (logits, "boxes")]
    model.graph.CopyFrom(helper.make_graph(kept, "detr", inputs, outputs, model.graph.initializer))
    onnx.save(model, path)
    detectors = (default_models.detector(DEFAULT_DETECTOR), registered(path, "detr", "coco91"))
    expected, found = (
        [one for one in detector.detect([photo])[0] if one.label == "car"] for detector in detectors
    )
    sure = as_boxes([one.box for one in expected if one.confidence > 0.95])
    assert len(sure) > 3 and iou(sure, as_boxes([one.box for one in found])).max(axis=1).min() > 0.7
