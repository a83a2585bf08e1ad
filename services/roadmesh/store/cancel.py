"""Lets a long read stop once nobody waits for its answer."""

from collections.abc import Callable
from contextvars import ContextVar

abandoned: ContextVar[Callable[[], bool] | None] = ContextVar("abandoned", default=None)
"""A store asks it now and then during a read, and raises UnavailableError once it is true."""
