"""Coverage, masks and counting only, with drawn traffic through the whole pipeline."""

import base64
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from roadmesh.config import Config
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.store import coverage, open_store
from tests.decode.clips import counting, spoil
from tests.scenes import BLUE, COLUMNS, ROWS, PaintDetector, film, passing
from tests.support import rows
from tests.watching import GATE, NOON_MS, ask, gaps, ms, search

JPEG = b"\xff\xd8\xff\xe0"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    cars = [passing("KT482HX", 1, top=10), passing("WM7355A", 1, top=250, paint=BLUE)]
    return film(tmp_path_factory.mktemp("clip") / "gate.mp4", cars, 8)


@pytest.fixture
def models(default_models):
    text = {name: getattr(default_models, name) for name in ("text_finder", "text_reader")}
    return SimpleNamespace(detector=lambda _: PaintDetector(), **text)


def stream_of(path, start_ms=NOON_MS):
    (stream,) = plan_recordings([path], PlanOptions(start_ms=start_ms, at=GATE)).streams
    return stream


def test_interrupted_process_is_unprocessed_until_it_resumes_and_a_corrected_clock_moves_it(
    tmp_path, clip, models
):
    def interrupt(records):
        raise KeyboardInterrupt

    stream = stream_of(clip)
    with open_pipeline(Config(data=tmp_path), models) as pipeline:
        pipeline.expect([stream])
        assert gaps(ask(pipeline.store, 0, 8)) == [("gate", 0, 8, "unprocessed")]
        with pytest.raises(KeyboardInterrupt):
            pipeline.process(stream, interrupt)
        assert gaps(ask(pipeline.store, 0, 8)) == [("gate", 0, 8, "unprocessed")]
        pipeline.process(stream)
        pipeline.expect([stream])
        assert gaps(ask(pipeline.store, 0, 9)) == [("gate", 8, 9, "not_recorded")]
        pipeline.process(stream_of(clip, ms(-60)))
        assert gaps(ask(pipeline.store, -60, 9)) == [("gate", -52, 9, "not_recorded")]
        assert coverage.reached_ms(pipeline.store, stream[0].id) == ms(-52)
        assert ms(-60) < coverage.latest_frame(pipeline.store, "gate", search()).time_ms < ms(-56)


def test_damage_in_a_file_is_down(tmp_path, models):
    path = spoil(counting(tmp_path / "gate.mp4", 200), 48, 96)
    with open_pipeline(Config(data=tmp_path / "data"), models) as pipeline:
        pipeline.process(stream_of(path))
        assert gaps(ask(pipeline.store, 0, 8)) == [
            ("gate", pytest.approx(1.9, abs=0.2), pytest.approx(5.8, abs=0.2), "down")
        ]


@pytest.mark.parametrize("count_only", [False, True])
def test_counting_only_leaves_no_plate_or_picture_in_the_data_folder(tmp_path, clip, models, count_only):
    config = Config(data=tmp_path, cameras={"gate": {"count_only": count_only}})
    with open_pipeline(config, models) as pipeline:
        pipeline.process(stream := stream_of(clip))
        found = list(pipeline.store.of_recordings([stream[0].id]))
        kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert ask(pipeline.store, 0, 8).message.watched == 1
    assert sorted((s.color, s.direction) for s in found) == [("blue", "right"), ("red", "right")]
    assert [secret in kept for secret in (b"KT482HX", b"WM7355A", JPEG)] == [not count_only] * 3
    if count_only:
        assert base64.urlsafe_b64encode(JPEG[:3]) + b"4" not in kept and b'"thumbnail":""' in kept


def test_masked_car_is_in_no_sighting_latest_frame_or_annotated_video(tmp_path, clip):
    (site := tmp_path / "site.yaml").write_text("data: data\ndetector: background\n")
    command = ("process", clip, "--at", "50,8", "--start", "2026-03-01T12:00:00Z", "--config", site)
    assert len(rows(*command)) == 2
    site.write_text(site.read_text() + "cameras: {gate: {masks: [[0, 0, 1, 0.5]]}}")
    assert [row["plate"] for row in rows(*command, "--annotate", tmp_path / "out.mp4")] == ["WM7355A"]
    with open_store(Config.load(site)) as store:
        jpeg = coverage.latest_frame(store, "gate", search()).jpeg
    with av.open(tmp_path / "out.mp4") as video:
        pictures = [frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)]
    pictures.append(
        cv2.resize(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), (COLUMNS, ROWS))
    )
    assert (
        max(picture[:180].max() for picture in pictures)
        < 16
        < min(picture[240:].mean() for picture in pictures)
    )
