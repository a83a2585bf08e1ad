"""A site with one camera, whose live stream a test feeds segment by segment."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from roadmesh.client import Client
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.mesh.placement import PIPELINE
from tests.access.sites import Site
from tests.plugins.installing import FAULTY, MODULES, on_path, write_package
from tests.scenes import GREEN, film, passing
from tests.support import eventually

START_MS = 1_772_366_400_000
SECONDS, FRAMES = 12, 60
PATIENT = {"silence_s": 600}
SMALL = {"cameras_per_group": 2, "cameras_per_consumer": 1, "takeover_s": 5}


def pipeline(name, results="", **nodes):
    """The built-in decode and detect, and these nodes after them."""
    nodes = {"decode": "{}", "detect": "{inputs: [decode]}"} | nodes
    lines = "".join(f"  {node}: {body}\n" for node, body in nodes.items())
    return f"name: {name}\nnodes:\n{lines}" + (f"results: [{results}]\n" if results else "")


COUNT = "{inputs: [detect]}"
TOTALS = pipeline("totals", "count, total", count=COUNT, total="{inputs: [count]}")


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    shutil.copy(MODULES / "faulty.py", folder)
    shutil.copy(Path(__file__).with_name("plugins.py"), folder / "switches.py")
    write_package(folder, "faulty", FAULTY | {"switched": "switches:Switched"})
    with on_path(folder):
        yield


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    cars = [passing("KL482MN", 1), passing("RT735XW", 7, paint=GREEN)]
    return film(tmp_path_factory.mktemp("clip") / "gate.mp4", cars, SECONDS)


@pytest.fixture(scope="session")
def segments(clip):
    """The last is the end of the stream."""
    (stream,) = plan_recordings([clip], PlanOptions(at=(52.5, 13.4), start_ms=START_MS)).streams
    return [record.value for record in RecordingSource(stream).read(0)]


@pytest.fixture(params=["embedded", "cluster"])
def backend(request):
    if request.param == "embedded":
        return {}
    kafka, cassandra = map(request.getfixturevalue, ("kafka", "cassandra"))
    return {"kafka": kafka.model_copy(update=SMALL), "cassandra": cassandra}


class Live:
    def __init__(self, site, client, segments):
        self.site, self.client, self._segments, self._fed = site, client, segments, 0
        self.open_stream()

    def open_stream(self):
        """A subscription that is made after this joins the stream at the oldest video that is still there."""
        self._feed = self.site.parts.spool.live("gate")

    def offer(self, *texts):
        for text in texts:
            name = self.site.ann.PublishPipeline(yaml=text).pipeline.name
            self.client.pipelines.subscribe(name, "gate")

    def feed(self, until_s=None):
        """With no time, to the end of the stream."""
        for segment in self._segments[self._fed :]:
            if until_s is not None and segment.time_ms >= START_MS + until_s * 1000:
                break
            self._feed.add(segment)
            self._fed += 1

    def results(self, name, node=None):
        return [one for one in self.client.pipelines.results(name) if node in (None, one.node)]

    def await_results(self, name, count, node=None):
        return eventually(lambda: len(found := self.results(name, node)) >= count and found)

    def subscription(self, name):
        return next(one for one in self.client.pipelines.subscriptions() if one.pipeline == name)

    def await_end(self, name):
        def has_ended():
            one = self.subscription(name)
            assert one.state != "failed", one.reason
            return one.reached and one.reached.timestamp() * 1000 >= self._segments[-1].time_ms

        eventually(has_ended)


@contextmanager
def live_site(folder, segments, services=(*PIPELINE, "worker", "query", "control"), **settings):
    with (
        Site(folder, {"ann": "admin"}, list(services), works=True, ingest=PATIENT, **settings) as site,
        Client(site.address, api_key=site.keys["ann"]) as client,
    ):
        client.register_camera("gate", at=(52.5, 13.4))
        eventually(site.parts.registry.cameras)
        yield Live(site, client, segments)
