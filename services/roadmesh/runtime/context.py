"""What a thread is working on. Each line that it logs has these fields."""

from collections.abc import Mapping
from contextvars import ContextVar
from types import MappingProxyType

working_on: ContextVar[Mapping[str, str]] = ContextVar("working_on", default=MappingProxyType({}))


def work_on(**fields: str) -> None:
    """For the rest of the thread's life, so that the error that ends its task has them too."""
    working_on.set({**working_on.get(), **fields})
