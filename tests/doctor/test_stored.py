"""Published pipelines' stages, and video that another machine has kept."""

import shutil

from roadmesh.pipelines.service import PipelineService
from roadmesh.rpc.local import LocalStub
from roadmesh.v1.pipelines_pb2 import PublishPipelineRequest, WithdrawPipelineRequest
from tests.doctor.rig import examined
from tests.plugins.installing import MODULES, on_path, write_package
from tests.tasks.sites import pipeline
from tests.video.conftest import _caller_ends_with_the_test, site  # noqa: F401
from tests.video.rig import numbered


def test_a_plug_in_that_a_published_pipeline_needs(site, tmp_path):  # noqa: F811
    service, data = LocalStub(PipelineService(site.store, None, site.config)), site.config.data
    write_package(tmp_path / "sound", "faulty", {"count": "faulty:Counter"})
    write_package(tmp_path / "broken", "faulty", {"count": "absent:Counter"})
    shutil.copy(MODULES / "faulty.py", tmp_path / "sound")
    with on_path(tmp_path / "sound"):
        service.PublishPipeline(PublishPipelineRequest(yaml=pipeline("count")))
        examined("pipelines", data=data).is_sound()
    with on_path(tmp_path / "broken"):
        examined("pipelines", data=data).fails("mine: version 1, node last", "cannot be used", "absent")
    examined("pipelines", data=data).fails("there is no stage 'count'")
    service.WithdrawPipeline(WithdrawPipelineRequest(name="mine"))
    examined("pipelines", data=data).is_sound()


def test_a_mesh_with_no_storage(site):  # noqa: F811
    mesh = {"data": site.config.data, "kafka": {"servers": "unused:9092"}}
    site.keep(numbered(site.folder / "gate.mp4", seconds=2))
    examined("video", **mesh).is_sound()
    examined("video", **mesh, video={"keep_days": 1}).has("warning", "no other machine", "`storage`")
    shutil.rmtree(site.config.data / "kept")
    examined("video", **mesh).fails("that of gate is listed", "`storage`")
