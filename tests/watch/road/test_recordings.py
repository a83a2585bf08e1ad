"""Drawn traffic through the whole pipeline."""

from types import SimpleNamespace

from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from tests.scenes import PaintDetector, film, passing
from tests.watch.road.street import LINE, NOON_MS
from tests.watching import GATE


def test_line_drawn_after_a_recording_was_processed_is_counted_without_detecting_again(
    tmp_path, street, default_models
):
    detector = PaintDetector()
    text = {name: getattr(default_models, name) for name in ("text_finder", "text_reader")}
    models = SimpleNamespace(detector=lambda _: detector, **text)
    clip = film(tmp_path / "gate.mp4", [passing(None, 0, 2)], 2)
    (stream,) = plan_recordings([clip], PlanOptions(start_ms=NOON_MS, at=GATE)).streams

    def processed():
        with open_pipeline(street.config, models) as pipeline:
            pipeline.process(stream)
        return street.counts()

    assert processed() == (0, 0)
    detector.detect = None
    street.draw(lines=[LINE])
    assert processed() == processed() == (1, 0)
    street.draw(lines=[LINE | {"points": LINE["points"][::-1]}])
    assert processed() == (0, 1)
