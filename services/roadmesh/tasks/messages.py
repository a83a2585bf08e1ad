"""Tasks as the service gives them."""

from roadmesh.store.tasks import TaskRecord
from roadmesh.v1 import tasks_pb2 as pb

_SAME = {
    *("id", "owner", "pipeline", "pipeline_version", "title", "reason", "failed_node", "attempts"),
    *("done_ms", "total_ms", "paused_ms", "created_ms", "started_ms", "ended_ms", "expires_ms"),
}


def to_task(task: TaskRecord) -> pb.Task:
    nodes = [
        pb.Task.Node(**dict(node), work=f"WORK_{task.work.get(node.name, 'unspecified').upper()}")
        for node in task.nodes
    ]
    video = pb.TaskVideo(camera=task.camera, from_ms=task.from_ms, to_ms=task.to_ms)
    return pb.Task(
        **task.model_dump(include=_SAME), state=f"STATE_{task.state.upper()}", nodes=nodes, video=video
    )
