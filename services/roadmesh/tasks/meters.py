"""What a worker has done with tasks, for Prometheus. No label holds a user, a task or a pipeline."""

from prometheus_client import Counter, Gauge

from roadmesh.store.tasks import OPEN_STATES

OPEN = Gauge("roadmesh_tasks_open", "The site's unfinished tasks, as this worker last saw them.", ["state"])
HELD = Gauge("roadmesh_tasks_held", "Tasks that this worker runs.")
ENDED = Counter("roadmesh_tasks_ended", "Tasks that this worker has brought to an end.", ["state"])
LOST = Counter("roadmesh_tasks_lost_leases", "Tasks that this worker took from a silent one.")
VIDEO = Counter("roadmesh_tasks_video_seconds", "Video that tasks have got through, computed or reused.")
PAUSED = Counter("roadmesh_tasks_paused_seconds", "Time for which tasks gave way to live video.")

for _state in OPEN_STATES:
    OPEN.labels(_state)
for _end in ("succeeded", "failed"):
    ENDED.labels(_end)
