"""How batch tasks lie on the shelves."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from roadmesh.domain.digest import digest
from roadmesh.domain.times import now_ms
from roadmesh.store.frozen import Frozen
from roadmesh.store.shelves import Place, Shelves, change

State = Literal["queued", "running", "paused", "succeeded", "failed", "cancelled"]
Work = Literal["computed", "reused", "partly_reused"]
OPEN_STATES: tuple[State, ...] = ("queued", "running", "paused")
ID_CHARS = 16

_QUEUE = ("tasks/1/queue", "open")
_OWNER_CHARS = 3
_ERASED = "(erased)"


class TaskNode(BaseModel):
    name: str
    stage: str
    output: bool


class TaskRecord(Frozen):
    """What changes as a task goes on. A worker's lease is part of it, so one swap fences a former holder."""

    format: Literal[1] = 1
    id: str
    owner: str
    role: str
    """The owner's when it was queued. A user's present role is looked up instead."""
    pipeline: str
    pipeline_version: int = 0
    title: str = ""
    camera: str = ""
    from_ms: int | None = None
    to_ms: int | None = None
    nodes: tuple[TaskNode, ...] = ()
    total_ms: int = 0
    created_ms: int
    expires_ms: int = 0
    state: State = "queued"
    reason: str = ""
    failed_node: str = ""
    is_local: bool = False
    """A command runs it, and workers leave it alone."""
    ticket: str = ""
    """That of its entry in the queue. It changes whenever the task is queued anew."""
    holder: str = ""
    beat_ms: int = 0
    attempts: int = 0
    losses: int = 0
    """Workers that went silent with it since it last got further."""
    lost_at_ms: int = 0
    done_ms: int = 0
    paused_ms: int = 0
    started_ms: int = 0
    ended_ms: int = 0
    work: dict[str, Work] = {}
    outputs: tuple[str, ...] = ()
    """For each stream that it has reached, the name of the document that says where its results are."""
    finished_streams: int = 0

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES

    @property
    def has_expired(self) -> bool:
        return self.expires_ms <= now_ms()


class Entry(BaseModel):
    id: str
    owner: str
    ticket: str
    added_ms: int


class _Queue(BaseModel):
    format: Literal[1] = 1
    entries: list[Entry] = []


def id_for(owner: str, unique: str) -> str:
    """An owner's ids begin alike, so that one range of one shelf lists them."""
    return (_prefix(owner) + unique)[:ID_CHARS]


class TaskShelves:
    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def get(self, id: str) -> TaskRecord | None:
        return _parse(self._shelves.get(*_place(id)))

    def get_many(self, ids: Iterable[str]) -> dict[str, TaskRecord]:
        found = self._shelves.get_many(map(_place, ids))
        return {id: TaskRecord.model_validate_json(stored) for (_, id), stored in found.items()}

    def of(self, owner: str) -> list[TaskRecord]:
        prefix = _prefix(owner)
        return [task for task in self._scan(prefix) if task.owner == owner]

    def all(self) -> list[TaskRecord]:
        return [task for digit in "0123456789abcdef" for task in self._scan(digit)]

    def change(self, id: str, edit: Callable[[TaskRecord | None], TaskRecord | None]) -> TaskRecord | None:
        """`edit` may run more than once."""

        def edited(stored: bytes | None) -> bytes | None:
            new = edit(_parse(stored))
            return new.model_dump_json().encode() if new else None

        return _parse(change(self._shelves, *_place(id), edited))

    def remove(self, id: str, which: Callable[[TaskRecord], bool] = lambda _: True) -> None:
        removed: list[TaskRecord] = []

        def edit(task: TaskRecord | None) -> TaskRecord | None:
            removed[:] = [task] if task and which(task) else []
            return None if removed else task

        self.change(id, edit)
        for task in removed:
            self.leave_queue(task.id, task.ticket)
            self._shelves.delete(_documents(id), [name for name, _ in self._shelves.scan(_documents(id))])

    def forget_user(self, name: str) -> None:
        """Or a later user of that name would inherit them."""
        for task in self.of(name):
            self.remove(task.id)

    def expire(self) -> None:
        for task in self.all():
            if task.has_expired:
                self.remove(task.id, lambda now: now.has_expired)

    def erase_reasons(self, which: Callable[[str], bool]) -> int:
        """Counts them. A plug-in's own message may hold a plate."""

        def erased(task: TaskRecord | None) -> TaskRecord | None:
            return task.changed(reason=_ERASED) if task and which(task.reason) else task

        ids = [task.id for task in self.all() if task.reason not in ("", _ERASED) and which(task.reason)]
        for id in ids:
            self.change(id, erased)
        return len(ids)

    def queue(self) -> list[Entry]:
        """The open tasks, in the order of their turns. An entry is made before its task, and outlasts it."""
        return _entries(self._shelves.get(*_QUEUE))

    def change_queue(self, edit: Callable[[list[Entry]], list[Entry]]) -> None:
        def edited(stored: bytes | None) -> bytes:
            return _Queue(entries=edit(_entries(stored))).model_dump_json().encode()

        change(self._shelves, *_QUEUE, edited)

    def leave_queue(self, id: str, ticket: str) -> None:
        self.change_queue(lambda entries: [one for one in entries if (one.id, one.ticket) != (id, ticket)])

    def documents(self, id: str, names: Sequence[str]) -> list[bytes]:
        """The parts of a task that are large, and never change. Those that have expired are left out."""
        places = [(_documents(id), name) for name in names]
        found = self._shelves.get_many(places) if places else {}
        return [found[place] for place in places if place in found]

    def put_document(self, id: str, name: str, value: bytes, keep_s: float) -> None:
        self._shelves.put(_documents(id), {name: value}, keep_s)

    def _scan(self, prefix: str) -> Iterator[TaskRecord]:
        for _, stored in self._shelves.scan(_place(prefix)[0], prefix, prefix + "g"):
            yield TaskRecord.model_validate_json(stored)


def _prefix(owner: str) -> str:
    return digest(owner)[:_OWNER_CHARS]


def _place(id: str) -> Place:
    return f"tasks/1/records/{id[0]}", id


def _documents(id: str) -> str:
    return f"tasks/1/documents/{id}"


def _parse(stored: bytes | None) -> TaskRecord | None:
    return None if stored is None else TaskRecord.model_validate_json(stored)


def _entries(stored: bytes | None) -> list[Entry]:
    return [] if stored is None else _Queue.model_validate_json(stored).entries
