import random
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageOps

from roadmesh.config import DEFAULT_DETECTOR
from roadmesh.detect.service import DetectService
from roadmesh.domain.boxes import to_rect
from roadmesh.domain.errors import InputError
from roadmesh.inference.photo import decode_photo
from roadmesh.recognize.service import RecognizeService
from roadmesh.rpc.turns import MAX_WAITING, Turns
from roadmesh.v1.detect_pb2 import DetectRequest, DetectResponse
from roadmesh.v1.detect_pb2_grpc import DetectServiceServicer, DetectServiceStub
from roadmesh.v1.recognize_pb2 import RecognizeRequest
from roadmesh.v1.recognize_pb2_grpc import RecognizeServiceStub
from tests.rpc.servers import channel, serving, status
from tests.support import eventually, shared


def saved(image, form, **options):
    image.save(file := BytesIO(), form, **options)
    return file.getvalue()


@pytest.fixture(scope="module")
def connection(default_models):
    servicers = (kind(default_models, DEFAULT_DETECTOR) for kind in (DetectService, RecognizeService))
    with serving(*servicers) as server, channel(server) as connection:
        yield connection


def test_real_photograph_gives_the_detectors_boxes_and_a_plate_inside_one(connection, default_models):
    image = min(shared("plates").rglob("*.jpg")).read_bytes()
    found = DetectServiceStub(connection).Detect(DetectRequest(image=image)).detections
    [expected] = default_models.detector(DEFAULT_DETECTOR).detect([decode_photo(image)])
    assert [(one.label, one.box) for one in found] == [(one.label, to_rect(one.box)) for one in expected]
    plate = RecognizeServiceStub(connection).Recognize(RecognizeRequest(image=image)).plates[0].box
    assert any(
        0 <= plate.x - one.box.x <= one.box.width and 0 <= plate.y - one.box.y <= one.box.height
        for one in found
    )


def test_bad_picture_is_an_invalid_argument(connection):
    for image, cause in [
        (b"", "empty"),
        (b"hello", "not a picture"),
        (saved(Image.new("RGB", (8, 8)), "EPS"), "not a picture"),
        (saved(Image.effect_noise((200, 200), 50), "JPEG")[:2000], "truncated"),
        (saved(Image.new("1", (9000, 9000)), "PNG"), "9000x9000 is more than 64,000,000 pixels"),
    ]:
        with status("INVALID_ARGUMENT", cause):
            DetectServiceStub(connection).Detect(DetectRequest(image=image))
        with status("INVALID_ARGUMENT", cause):
            RecognizeServiceStub(connection).Recognize(RecognizeRequest(image=image))


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF"])
def test_damaged_picture_is_read_or_refused(form):
    exif, chance = Image.Exif(), random.Random(form)
    exif[0x112] = 6
    Image.linear_gradient("L").resize((24, 16)).convert("RGB").save(file := BytesIO(), form, exif=exif)
    assert decode_photo(file.getvalue()).size == 24 * 16 * 3
    for _ in range(300):
        damaged = bytearray(file.getvalue())
        for _ in range(3):
            damaged[chance.randrange(min(len(damaged), 400))] = chance.randrange(256)
        with suppress(InputError):
            assert decode_photo(bytes(damaged), 10**6).shape[2] == 3


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_picture_is_turned_as_its_exif_says(form):
    for orientation in range(1, 9):
        (exif := Image.Exif())[0x112] = orientation
        file = saved(Image.effect_noise((24, 16), 50).convert("RGB"), form, exif=exif)
        expected = np.asarray(ImageOps.exif_transpose(Image.open(BytesIO(file))))[..., ::-1]
        assert np.array_equal(decode_photo(file), expected)


def test_picture_with_an_exif_tag_of_the_wrong_type_is_still_turned():
    (exif := Image.Exif()).update({0x112: 6, 0x10F: "maker"})
    file = saved(Image.new("RGB", (24, 16)), "JPEG", exif=exif)
    assert file.count(maker := b"\x01\x0f\x00\x02") == 1
    assert decode_photo(file.replace(maker, b"\x01\x00\x00\x02")).shape == (24, 16, 3)  # Text for a width.


def test_background_detector_cannot_answer_for_one_picture(default_models):
    with (
        serving(DetectService(default_models, "background")) as server,
        channel(server) as connection,
        status("FAILED_PRECONDITION", "needs video"),
    ):
        DetectServiceStub(connection).Detect(DetectRequest())


def test_calls_that_give_up_in_the_queue_do_no_work_and_a_full_queue_refuses():
    turns, worked, waiting = Turns(), [], []

    class Busy(DetectServiceServicer):
        def Detect(self, request, context):
            waiting.append(request)
            try:
                with turns.take(context):
                    worked.append(request.image)
                    eventually(lambda: len(waiting) == 1 and b"go" in worked)
            finally:
                waiting.remove(request)
            return DetectResponse()

    with serving(Busy()) as server, channel(server) as connection:
        detect = DetectServiceStub(connection).Detect
        first = detect.future(DetectRequest(image=b"first"))
        eventually(lambda: worked)
        queued = [detect.future(DetectRequest()) for _ in range(MAX_WAITING + 1)]
        [refused] = eventually(lambda: [call for call in queued if call.done()])
        with status("UNAVAILABLE", "waiting already"):
            refused.result()
        for call in queued:
            call.cancel()
        worked.append(b"go")
        first.result()
    assert worked == [b"first", b"go"]
