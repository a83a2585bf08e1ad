"""What the wrappers round a store have in common."""

from contextlib import AbstractContextManager
from typing import Any, Self

from roadmesh.store.protocol import Store


class Layer:
    """A Store once it is entered. What a subclass does not define goes straight to the one inside."""

    def __init__(self, opened: AbstractContextManager[Store]) -> None:
        self._opened = opened

    def __enter__(self) -> Self:
        self._store = self._opened.__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._opened.__exit__(*error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opened, name)
