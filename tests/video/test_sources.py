"""Uploads, and kept video as a task reads it."""

import pytest

from roadmesh.decode.stage import DecodeStage
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.period import Period
from roadmesh.inference.models import Models
from roadmesh.ingest.segments import RecordingSource
from roadmesh.pipelines.graph import Catalogue, check
from roadmesh.pipelines.running import run_pipelines
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import FRAME_INFO
from roadmesh.store.results import Results
from roadmesh.v1.video_pb2 import KeepVideoRequest, RemoveVideoRequest
from roadmesh.video import sources, uploads
from tests.video.rig import at, between, numbered, planned


def frames_of(source):
    stage = DecodeStage(2)
    records = (out for r in source.read(0) for out in stage.process([Moment(r.time_ms, [r], r.marker)]))
    return [((r.time_ms - at(0)) / 1000, r.marker.status) for r in records if r.topic is FRAME_INFO]


def test_kept_files_are_the_stream_that_process_reads(site, tmp_path):
    stream = planned(*(numbered(tmp_path / f"{n}.mp4", 10, first=100 * n) for n in range(2)))
    ids = uploads.send(site.video, stream)
    for count in (2, 1):
        [kept], own = (
            sources.of_recordings(site.store, site.config, ids[:count]),
            RecordingSource(stream[:count]),
        )
        assert (kept.camera, kept.stream, kept.lineage) == (own.camera, own.stream, own.lineage)
        assert [(r.key, r.value) for r in kept.read(0)] == [(r.key, r.value) for r in own.read(0)]
    records = list(kept.read(0))
    assert list(kept.read(records[10].offset))[-len(records[10:]) :] == records[10:]


def test_an_upload_that_was_cut_short_is_no_source_until_it_is_sent_again(site, film):
    stream = planned(film)
    half = list(uploads.segments_of(stream, [stream[0].id]))[:40]
    requests = [
        KeepVideoRequest(header=uploads.header_of(stream)),
        *(KeepVideoRequest(segment=s) for s in half),
    ]
    assert site.video.KeepVideo(iter(requests)).missing == [stream[0].id]
    with pytest.raises(NotFoundError, match="only a part"):
        sources.of_recordings(site.store, site.config, [stream[0].id])

    uploads.send(site.video, stream)

    assert [one.whole for one in site.listed()] == [True] and len(site.objects()) == 10
    assert site.video.KeepVideo(iter(requests[:1])).missing == []


def test_another_start_replaces_the_kept_file(site, film):
    site.keep(film)
    site.keep(film, start_ms=at(100))
    assert [one.from_ms for one in site.listed()] == [at(100)] and len(site.objects()) == 10


def test_a_period_gives_its_own_frames_and_a_gap_where_video_was_removed(site, film):
    site.keep(film)
    [whole] = sources.of_period(site.store, site.config, "gate", Period(at(5), at(19)))
    site.video.RemoveVideo(RemoveVideoRequest(camera="gate", period=between(9, 10)))
    [cut], [again] = (
        sources.of_period(site.store, site.config, "gate", Period(at(5), at(19))) for _ in range(2)
    )

    assert whole.stream != cut.stream == again.stream
    seen = [time_s for time_s, status in frames_of(cut) if status != 3]
    assert seen == [n / 2 for n in (*range(10, 16), *range(24, 38))]
    assert [round(time_s) for time_s, status in frames_of(cut) if status == 3] == [8]
    with pytest.raises(InputError, match="cannot be read"):
        list(whole.read(0))


def test_removing_an_upload_removes_what_pipelines_made_of_it(site, tmp_path):
    ids = [site.keep(numbered(tmp_path / "a.mp4", 2)).id]
    [source], results = (
        sources.of_recordings(site.store, site.config, ids),
        Results(site.store.shelves, site.config),
    )
    nodes = "{decode: {}, detect: {inputs: [decode], parameters: {model: background}}}"
    pipeline = check(f"{{name: p, nodes: {nodes}}}", Catalogue(site.config))
    made = run_pipelines([pipeline], source, site.config, Models(site.config), results, recordings=ids)["p"]
    assert results.about(made.stream, made.nodes["detect"].lineage).finished
    site.video.RemoveVideo(RemoveVideoRequest(recording=ids[0]))
    assert results.about(made.stream, made.nodes["detect"].lineage) is None
