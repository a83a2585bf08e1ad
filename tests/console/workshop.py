"""A second site, with plug-ins and kept video, whose sightings the tests may change."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from roadmesh.config import Config
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.store import open_store
from roadmesh.v1.control_pb2 import RegisterCameraRequest
from roadmesh.v1.control_pb2_grpc import ControlServiceStub
from roadmesh.v1.ingest_pb2 import PushVideoRequest
from roadmesh.v1.ingest_pb2_grpc import IngestServiceStub
from roadmesh.v1.pipelines_pb2 import PublishPipelineRequest
from roadmesh.v1.pipelines_pb2_grpc import PipelineServiceStub
from tests.console import town
from tests.console.rig import PASSWORD, ROLES, served
from tests.plugins.installing import MODULES, write_package
from tests.rpc.servers import add_user
from tests.scenes import film, passing

PLUGINS = {"count": "faulty:Counter", "raises": "faulty:Raises", "gated": "gated:Gated"}
CAMERA, PLATE, AT = "gate", "KT482HX", {"lat": 50, "lon": 8}


@contextmanager
def workshop(folder, **sections):
    plugins = folder / "plugins"
    write_package(plugins, "faulty", PLUGINS)
    for module in (MODULES / "faulty.py", Path(__file__).parents[1] / "tasks/modules/gated.py"):
        shutil.copy(module, plugins)
    film(folder / "gate.mp4", [passing(PLATE, start_s=2)], 6)
    with open_store(Config(data=folder / "data")) as store:
        keys = {role: add_user(store, role, role, PASSWORD) for role in ROLES}
        town.fill(store)
    cameras = {CAMERA: {"keep_video_days": 1}}
    with served(folder, variables={"PYTHONPATH": str(plugins)}, cameras=cameras, **sections) as site:
        site.keys = keys
        with site.channel() as channel:
            camera = {"id": CAMERA, "position": AT}
            ControlServiceStub(channel).RegisterCamera(RegisterCameraRequest(camera=camera))
        yield site


def publish(site, name, last):
    """`last` is a line for the node that reads the detections."""
    text = f"name: {name}\nnodes:\n  decode:\n  detect: {{inputs: [decode]}}\n  {last}\n"
    with site.channel("developer") as channel:
        PipelineServiceStub(channel).PublishPipeline(PublishPipelineRequest(yaml=text))


def stream(site, start_ms):
    """Sends the clip as a live camera would."""
    options = PlanOptions(camera=CAMERA, at=tuple(AT.values()), start_ms=start_ms)
    (recordings,) = plan_recordings([site.folder / "gate.mp4"], options).streams
    requests = [PushVideoRequest(header={"camera": CAMERA, "content": str(start_ms)})]
    for record in RecordingSource(recordings).read(0):
        if record.value.packets:
            record.value.origin.name, record.value.origin.recording = "", f"live-{start_ms}"
        requests.append(PushVideoRequest(sequence=record.offset, segment=record.value))
    with site.channel() as channel:
        list(IngestServiceStub(channel).PushVideo(iter(requests)))
