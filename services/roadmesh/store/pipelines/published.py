"""Published pipelines. A version never changes, and is never deleted."""

import secrets
from collections.abc import Callable
from typing import Literal

from roadmesh.store.frozen import Frozen
from roadmesh.store.shelves import Shelves, change

CHANGES = ("pipelines", "changes")
"""Its value changes just after any pipeline or subscription does. It has none until then."""
_HEADS, _TEXTS = "pipelines/heads", "pipelines/texts/"


class Version(Frozen):
    number: int
    text_id: str
    published_by: str
    published_ms: int


class Head(Frozen):
    format: Literal[1] = 1
    name: str
    owner: str
    description: str = ""
    withdrawn: bool = False
    resumed_ms: int = 0
    """When it was last published after being withdrawn."""
    versions: tuple[Version, ...] = ()


class PipelineBook:
    """Any thread or process may call it."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def all(self) -> list[Head]:
        """By name."""
        return [Head.model_validate_json(stored) for _, stored in self._shelves.scan(_HEADS)]

    def get(self, name: str) -> Head | None:
        return _parsed(self._shelves.get(_HEADS, name))

    def text(self, name: str, version: Version) -> str:
        return (self._shelves.get(_TEXTS + name, version.text_id) or b"").decode()

    def put_text(self, name: str, text_id: str, text: str) -> None:
        """Before the version that names it, so that a crash between the two leaves nothing broken."""
        self._shelves.put(_TEXTS + name, {text_id: text.encode()})

    def change(self, name: str, edit: Callable[[Head | None], Head]) -> Head:
        """`edit` may run more than once."""
        stored = change(
            self._shelves, _HEADS, name, lambda old: edit(_parsed(old)).model_dump_json().encode()
        )
        note_change(self._shelves)
        return Head.model_validate_json(stored or b"")

    def forget_user(self, user: str) -> None:
        """Their pipelines go on, for admins to manage, and a later user of that name gets nothing."""

        def disowned(head: Head | None) -> Head:
            assert head
            return head.changed(owner="")

        for head in self.all():
            if head.owner == user:
                self.change(head.name, disowned)


def note_change(shelves: Shelves) -> None:
    change(shelves, *CHANGES, lambda _: secrets.token_bytes(12))


def _parsed(stored: bytes | None) -> Head | None:
    return None if stored is None else Head.model_validate_json(stored)
