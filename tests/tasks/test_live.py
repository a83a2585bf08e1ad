"""Tasks beside live video."""

import threading
from contextlib import contextmanager

import pytest

from roadmesh.domain.times import now_ms
from roadmesh.ingest.segments import RecordingSource
from roadmesh.mesh.placement import PIPELINE
from roadmesh.track.stage import TrackStage
from tests.access.sites import Site, header
from tests.support import eventually
from tests.tasks.sites import FAILED, FRAMES, PAUSED, RUNNING, User, pipeline, planned

SERVICES = [*PIPELINE, "query", "control", "worker"]
ANN = {"ann": "admin"}


def segments(clip, camera):
    records = RecordingSource(planned(clip, camera, now_ms() - 20_000)).read(0)
    return [{"sequence": record.offset, "segment": record.value} for record in records]


@contextmanager
def live_video_held_up(monkeypatch):
    """The tests' tasks have no tracker, so this stops the built-in pipeline alone."""
    going, process = threading.Event(), TrackStage.process
    monkeypatch.setattr(TrackStage, "process", lambda *given: going.wait() and process(*given))
    try:
        yield
    finally:
        going.set()


def test_a_plug_in_that_raises_or_hangs_fails_only_its_own_task(tmp_path, clip):
    settings = {"tasks": {"slots": 3, "give_way_lag_s": 0}, "plugins": {"timeout_s": 3}}
    with Site(tmp_path, ANN, SERVICES, works=True, **settings) as site:
        ann = User(site.address, site.keys["ann"])
        hangs, raises, sound = (
            ann.create(ann.upload(clip, stage), pipeline(stage, **parameters))
            for stage, parameters in {"hangs": {"after": 2}, "raises": {"after": 40}, "count": {}}.items()
        )
        ann.reaches(hangs, RUNNING, FAILED)
        site.ann.PushVideo(header("street"), *segments(clip, "street"))

        hung, raised = ann.reaches(hangs, FAILED), ann.reaches(raises, FAILED)
        assert (hung.failed_node, raised.failed_node) == ("last", "last")
        assert "3 s" in hung.reason
        assert "ValueError" in raised.reason and "the moon is in the wrong phase" in raised.reason
        assert (hung.attempts, raised.attempts) == (1, 1)
        assert len(ann.rows(ann.finish(sound).id)) == FRAMES
        eventually(lambda: sum(len(page.sightings) for page in site.ann.Sightings(camera="street")) >= 3, 240)
        assert not site.parts.health.faults()


@pytest.mark.parametrize("cluster", [False, True], ids=["one process", "cluster"])
def test_a_task_pauses_while_live_video_lags(tmp_path, clip, monkeypatch, request, cluster):
    stores = {name: request.getfixturevalue(name) for name in ("kafka", "cassandra") if cluster}
    (gate := tmp_path / "gate").touch()
    live = [name for name in SERVICES if name != "worker" or not cluster]
    with (
        Site(tmp_path, ANN, live, works=True, tasks={"give_way_lag_s": 1}, **stores) as site,
        Site(tmp_path, {}, ["worker"] if cluster else [], works=True, **stores),
    ):
        ann = User(site.address, site.keys["ann"])
        with live_video_held_up(monkeypatch):
            site.ann.PushVideo(header("street"), *segments(clip, "street")[:10])
            id = ann.create(ann.upload(clip, "batch"), pipeline("gated", file=str(gate)))
            assert "giving way to live video" in ann.reaches(id, PAUSED).reason
            gate.unlink()
            eventually(lambda: ann.get(id).paused_ms > 3000)
            assert ann.get(id).state == PAUSED and len(ann.rows(id)) < FRAMES
        assert len(ann.rows(ann.finish(id).id)) == FRAMES
