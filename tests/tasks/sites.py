"""Pipelines for the tests, and one user's view of a server's tasks."""

import json
from contextlib import contextmanager

import yaml

from roadmesh import rpc
from roadmesh.config.rpc import Server
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.v1 import tasks_pb2 as pb
from roadmesh.v1.tasks_pb2_grpc import TaskServiceStub
from roadmesh.v1.video_pb2 import RemoveVideoRequest
from roadmesh.v1.video_pb2_grpc import VideoServiceStub
from roadmesh.video.uploads import send
from tests.support import eventually

CLIP_S, FRAMES = 16, 80
START_MS = 1_767_225_600_000
QUEUED, RUNNING, PAUSED, SUCCEEDED, FAILED, CANCELLED = pb.Task.State.values()[1:]


def pipeline(stage="count", **parameters):
    nodes = {
        "decode": {},
        "detect": {"inputs": ["decode"], "parameters": {"model": "background"}},
        "last": {"stage": stage, "inputs": ["detect"], "parameters": parameters},
    }
    return yaml.safe_dump({"name": "mine", "nodes": nodes}, sort_keys=False)


def planned(clip, camera, start_ms=START_MS):
    return plan_recordings([clip], PlanOptions(camera=camera, at=(51.5, -0.12), start_ms=start_ms)).streams[0]


class User:
    """Errors are the product's own, as a command gets them."""

    def __init__(self, address, key=None):
        self._address, self._server = address, Server(address=address, api_key=key, timeout_s=120)

    @contextmanager
    def _channel(self):
        with rpc.channel(self._server) as channel, rpc.translated(self._address):
            yield channel

    def call(self, method, **fields):
        with self._channel() as channel:
            answer = getattr(TaskServiceStub(channel), method)(getattr(pb, f"{method}Request")(**fields))
            return list(answer) if method.endswith("Results") else answer

    def upload(self, clip, camera, private=False, start_ms=START_MS):
        with self._channel() as channel:
            return {"recordings": send(VideoServiceStub(channel), planned(clip, camera, start_ms), private)}

    def remove_video(self, **fields):
        with self._channel() as channel:
            VideoServiceStub(channel).RemoveVideo(RemoveVideoRequest(**fields))

    def create(self, video, text=None, **fields):
        source = {} if "pipeline" in fields else {"yaml": text or pipeline()}
        return self.call("CreateTask", video=video, **source, **fields).task.id

    def get(self, id):
        return self.call("GetTask", id=id).task

    def reaches(self, id, *states):
        return eventually(lambda: (task := self.get(id)).state in states and task, 240)

    def finish(self, id):
        task = self.reaches(id, SUCCEEDED, FAILED, CANCELLED)
        assert task.state == SUCCEEDED, task.reason
        return task

    def rows(self, id, **fields):
        replies = self.call("ListTaskResults", id=id, **fields)
        return [json.loads(result.json) for reply in replies for result in reply.results]

    def values(self, id, **fields):
        return [row["value"] for row in self.rows(id, **fields)]


def work(task):
    return {node.name: pb.Task.Node.Work.Name(node.work).removeprefix("WORK_").lower() for node in task.nodes}
