"""Every back end gives what the published weights give on OpenVINO, alone and with other callers."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from loadtest.data import photos
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import as_boxes, iou
from roadmesh.domain.plates import plate_key
from roadmesh.inference.models import Models
from roadmesh.inference.text import Line
from roadmesh.recognize.photo import read_photo
from roadmesh.recognize.reader import PlateReader
from tests.scenes import lettering
from tests.support import shared

STREETS = ("kitti-000003", "coco-val-000000001584", "kitti-000007", "coco-val-000000001532")
REFERENCE = Config(device="cpu", precision="f32")


@pytest.fixture(scope="module")
def reference():
    return Models(REFERENCE)


@pytest.fixture(scope="module", params=["openvino", "triton", pytest.param("cuda", marks=pytest.mark.cuda)])
def models(request):
    if request.param == "triton":
        return Models(Config(triton={"address": request.getfixturevalue("started")("triton").address}))
    if request.param == "cuda" and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this machine has no CUDA GPU")
    return Models(Config(device="cuda") if request.param == "cuda" else REFERENCE)


@pytest.fixture(scope="module")
def streets(reference):
    """Pictures of three shapes, each with its detections when it is run alone."""
    pictures = [cv2.imread(str(shared(f"detection/images/{name}.jpg"))) for name in STREETS]
    return [(picture, *reference.detector(DEFAULT_DETECTOR).detect([picture])) for picture in pictures]


def plates_in(models, picture):
    (vehicles,) = models.detector(DEFAULT_DETECTOR).detect([picture])
    plates = read_photo(PlateReader(models.text_finder, models.text_reader), picture, vehicles)
    return [plate_key(plate.text) for plate in plates]


def assert_same(models, found, expected):
    half = "fp16" in models.detector(DEFAULT_DETECTOR).network.description
    least_confidence, least_iou = (0.95, 0.75) if half else (0.31, 0.99)
    for ours, theirs in ((found, expected), (expected, found)):
        clear = [detection for detection in ours if detection.confidence > least_confidence]
        assert clear
        for detection in clear:
            alike = as_boxes([other.box for other in theirs if half or other.label == detection.label])
            assert iou(as_boxes(detection.box), alike).max() > least_iou


def test_a_batch_of_mixed_sizes_gives_each_picture_its_detections(models, streets):
    detector = models.detector(DEFAULT_DETECTOR)
    assert len({detector.prepare(picture).shape for picture, _ in streets}) == 3
    for found, (_, expected) in zip(detector.detect([p for p, _ in streets]), streets, strict=True):
        assert_same(models, found, expected)


def test_no_pictures_give_no_results(models):
    assert models.detector(DEFAULT_DETECTOR).detect([]) == []
    assert models.text_reader.read(np.zeros((8, 8, 3), np.uint8), []) == []


def test_callers_at_once_each_get_their_own_detections(models, streets):
    with ThreadPoolExecutor(len(streets)) as cameras:
        results = cameras.map(lambda s: models.detector(DEFAULT_DETECTOR).detect([s[0]]), streets)
        for (found,), (_, expected) in zip(results, streets, strict=True):
            assert_same(models, found, expected)


def test_callers_at_once_each_read_their_labelled_plate(models):
    shared("plates")
    labelled = photos()[::74]
    with ThreadPoolExecutor(len(labelled)) as cameras:
        read = cameras.map(lambda photo: plates_in(models, cv2.imread(str(photo.path)))[:1], labelled)
        assert list(read) == [[plate_key(photo.plate)] for photo in labelled]


def test_more_lines_than_a_batch_holds_are_each_read_as_written(models, reference):
    def read(models, text, copies):
        picture = lettering(text, 36, (0, 0, 0), (255, 255, 255))
        rows, columns, _ = picture.shape
        whole = Line(np.array([columns, rows]) / 2, np.array([1.0, 0.0]), columns, rows)
        return models.text_reader.read(picture, [whole] * copies)

    tolerance = 0.05 if "bf16" in models.text_reader.network.description else 1e-3
    for text, copies in {"Kb-482 HX": 1, "12:30": 1, "www.taxi.org": 1, "AB 12": 17}.items():
        (expected,) = read(reference, text, 1)
        assert expected.raw.replace(" ", "") == text.replace(" ", "")
        readings = read(models, text, copies)
        assert len(readings) == copies
        for reading in readings:
            assert (reading.text, reading.raw) == (expected.text, expected.raw)
            assert reading.confidences == pytest.approx(expected.confidences, abs=tolerance)


def test_threads_that_load_at_once_get_one_model():
    models = Models(REFERENCE)
    with ThreadPoolExecutor(8) as cameras:
        assert len(set(cameras.map(lambda _: models.text_finder, range(8)))) == 1
