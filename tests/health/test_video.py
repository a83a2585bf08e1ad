"""From video to figures, through the real pipeline."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from loadtest import views
from loadtest.data import SHARED_DATA
from roadmesh.config import Config
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.recognize.checkup import _outline
from roadmesh.store.quality import qualities
from roadmesh.store.search import Search
from tests.health.rig import town
from tests.scenes import PaintDetector, film, passing, plate_picture

MASKS = [[0, 0, 0.3, 0.5], [[0.5, 1], [1, 0.5], [1, 1]]]


@pytest.fixture
def judge(tmp_path):
    config = Config(
        data=tmp_path, detector="background", count_only=True, cameras={"masked": {"masks": MASKS}}
    )
    with open_pipeline(config, Models(config)) as pipeline:
        yield lambda camera, *recordings: views.judged(pipeline, tmp_path, camera, *recordings)


def test_real_street_is_changed_by_a_turn_and_not_by_traffic_or_dusk(judge):
    if not (clip := SHARED_DATA / "video/cctv-junction-cars-truck.mp4").exists():
        pytest.skip(f"{clip} is missing")
    first, second = (half[:8] for half in views.halves(clip))
    changes = views.HARMLESS | views.HARMFUL
    for name, view in ("30% light", "unchanged"), ("panned 5%", "changed"):
        assert judge(name, first, [changes[name](frame, 0) for frame in second]) == view


def test_masks_do_not_hide_a_cover(judge):
    frame = cv2.cvtColor(town(), cv2.COLOR_GRAY2BGR)
    assert judge("masked", [frame] * 6, [np.full_like(frame, 90)] * 6) == "covered"


def test_outline_holds_nothing_of_what_is_behind_a_mask_or_of_a_vehicle():
    masks = Config(cameras={"a": {"masks": MASKS[:1]}}).cameras["a"].masks
    car = SimpleNamespace(
        detection=SimpleNamespace(box=(320, 180, 480, 270)), info=SimpleNamespace(columns=640, rows=360)
    )
    outline = _outline(cv2.cvtColor(town(), cv2.COLOR_GRAY2BGR), [car], masks)
    unknown = (np.frombuffer(outline, np.int8).reshape(24, 32, 2) == -128).all(axis=2)
    assert unknown[:12, :10].all() and unknown[12:18, 16:24].all() and not unknown[20:].any()


def test_plate_is_measured_and_one_that_is_not_read_lowers_the_rate(tmp_path, default_models):
    models = SimpleNamespace(
        detector=lambda _: PaintDetector(0.99),
        text_finder=default_models.text_finder,
        text_reader=default_models.text_reader,
    )
    with open_pipeline(Config(data=tmp_path / "data"), models) as pipeline:
        for hour, plate in enumerate(("KT482HX", "")):
            video = film(tmp_path / f"{hour}.mp4", [passing(plate)], 5)
            options = PlanOptions(camera="gate", at=(50, 8), start_ms=hour * 3_600_000)
            pipeline.process(*plan_recordings([video], options).streams)
            figures = qualities(pipeline.store, Search())["gate"].figures
            assert (figures.vehicles, figures.read) == (hour + 1, 1)
            assert hour or figures.plate_px == pytest.approx(plate_picture(plate).shape[1], rel=0.15)
