"""Whose task goes next. Users share the workers' slots evenly, and take turns where there are too few."""

from collections import Counter
from collections.abc import Sequence

from roadmesh.store.tasks import TaskRecord


def waiting(tasks: Sequence[TaskRecord]) -> list[TaskRecord]:
    """Those of users with the fewest slots first. Among equals, the queue's order holds."""
    slots = _slots(tasks)
    queued = (task for task in tasks if task.state == "queued" and not task.is_local)
    return sorted(queued, key=lambda task: slots[task.owner])


def should_yield(running: TaskRecord, to: TaskRecord, tasks: Sequence[TaskRecord]) -> bool:
    slots = _slots(tasks)
    return slots[to.owner] < slots[running.owner]


def _slots(tasks: Sequence[TaskRecord]) -> Counter[str]:
    return Counter(task.owner for task in tasks if task.holder and not task.is_local)
