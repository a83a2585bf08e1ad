"""A drawn clip, and a place to run pipelines over it that counts the work."""

from collections import Counter
from dataclasses import dataclass, field, replace

import pytest

from roadmesh.config import Config
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.pipelines.graph import Catalogue, check
from roadmesh.pipelines.running import run_pipelines
from roadmesh.store import open_store
from roadmesh.store.results import Results
from tests.scenes import GREEN, PaintDetector, film, passing

PLATES = ["KT482HX", "WM7355A"]
_FOUND = {}
START_MS = 1_772_366_400_000
TRACKED = "decode: , detect: {inputs: decode}, track: {inputs: detect}"
READ = TRACKED + ", recognize: {inputs: [decode, detect, track]}"


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    cars = [passing(PLATES[0], 0.5, 2.5), passing(PLATES[1], 3.2, 2.5, paint=GREEN)]
    clip = film(tmp_path_factory.mktemp("clip") / "gate.mp4", cars, 6)
    (stream,) = plan_recordings([clip], PlanOptions(at=(50, 8), start_ms=START_MS)).streams
    return stream


class CountedDetector(PaintDetector):
    """Its confidence is never twice the same, as inference is not, so a replay that mixes attempts shows."""

    def __init__(self):
        super().__init__()
        self.calls, self.varies, self.before = 0, False, lambda: None

    def detect(self, images):
        for _ in images:
            self.before()
            self.calls += 1
        confidence = 0.99 - self.calls / 10_000 * self.varies
        return [[replace(found, confidence=confidence) for found in self._found(image)] for image in images]

    def _found(self, image):
        """Every test sees the same frames, and finding the paint would be most of their time."""
        if (key := hash(image[::4, ::4].tobytes())) not in _FOUND:
            (_FOUND[key],) = super().detect([image])
        return _FOUND[key]


class PaintModels(Models):
    def __init__(self, real):
        self.__dict__.update(real.__dict__)
        self.paint = CountedDetector()

    def detector(self, name):
        return self.paint


@dataclass
class CountedSource:
    inner: RecordingSource
    read_offsets: Counter = field(default_factory=Counter)

    def __getattr__(self, name):
        return getattr(self.inner, name)

    def read(self, offset):
        for record in self.inner.read(offset):
            self.read_offsets[record.offset] += record.offset >= offset
            yield record


class Bench:
    def __init__(self, store, config, recordings, models):
        self.store, self.config, self.recordings = store, config, recordings
        self.models = PaintModels(models)
        self.detector, self.source = self.models.paint, CountedSource(RecordingSource(recordings))
        self.results = Results(store.shelves, config)

    def run(self, *graphs, **options):
        """The outcome of each, from the text of its nodes."""
        texts = [f"{{name: p{index}, nodes: {{{nodes}}}}}" for index, nodes in enumerate(graphs)]
        pipelines = [check(text, Catalogue(self.config)) for text in texts]
        ids = [recording.id for recording in self.recordings]
        arguments = (pipelines, self.source, self.config, self.models, self.results)
        return list(run_pipelines(*arguments, recordings=ids, **options).values())

    def rows(self, outcome, node, **options):
        return list(self.results.rows(outcome.stream, outcome.nodes[node].lineage, node, **options))

    def values(self, outcome, node, **options):
        return [(row.time_ms, row.key, row.value) for row in self.rows(outcome, node, **options)]


def work(outcome):
    return {name: node.work for name, node in outcome.nodes.items()}


@pytest.fixture
def new_bench(tmp_path_factory, recordings, default_models, request):
    def new(**settings):
        config = Config.model_validate({"data": tmp_path_factory.mktemp("data"), **settings})
        store = (opened := open_store(config)).__enter__()
        request.addfinalizer(lambda: opened.__exit__(None, None, None))
        return Bench(store, config, recordings, default_models)

    return new


@pytest.fixture
def bench(new_bench):
    return new_bench()
