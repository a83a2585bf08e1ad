"""How a task stands."""

from urllib.parse import urlencode

from roadmesh.console import times
from roadmesh.console.widgets import badge, tag
from roadmesh.domain.enums import enum_word
from roadmesh.v1.tasks_pb2 import Task

REFRESH_S = 1
UNDER_WAY = (Task.STATE_QUEUED, Task.STATE_RUNNING, Task.STATE_PAUSED)
TONES = {Task.STATE_SUCCEEDED: "good", Task.STATE_FAILED: "bad", Task.STATE_PAUSED: "warn"}

_WORK: dict[int, tuple[str, str]] = {
    Task.Node.WORK_COMPUTED: ("computed", ""),
    Task.Node.WORK_REUSED: ("reused", "good"),
    Task.Node.WORK_PARTLY_REUSED: ("partly reused", "good"),
}


def task_address(id: str) -> str:
    return f"/tasks/view?{urlencode({'id': id})}"


def state_badge(task: Task) -> None:
    badge(enum_word(Task.State, task.state), TONES.get(task.state, ""))


def progress(task: Task) -> None:
    done, total = (times.duration(ms / 1000) for ms in (task.done_ms, task.total_ms))
    with tag("div", classes="line progress"):
        tag("progress", aria_label="Progress", value=task.done_ms, max=max(task.total_ms, 1))
        tag("small", f"{done} of {total} of video")


def node_marks(task: Task) -> dict[str, tuple[str, str]]:
    unreached = ("not needed", "") if task.state == Task.STATE_SUCCEEDED else ("", "")
    words = (_WORK | {Task.Node.WORK_COMPUTED: ("computing", "")}) if task.state in UNDER_WAY else _WORK
    marks = {node.name: words.get(node.work, unreached) for node in task.nodes}
    return marks | ({task.failed_node: ("failed", "bad")} if task.failed_node else {})


def reuse(task: Task) -> str:
    """In a sentence, or empty if nothing was."""
    names = {
        word: [node.name for node in task.nodes if node.work == work]
        for work, (word, tone) in _WORK.items()
        if tone
    }
    return " ".join(f"{word.capitalize()}: {', '.join(nodes)}." for word, nodes in names.items() if nodes)
