"""The base class of a plug-in."""

from collections.abc import Callable
from typing import Any, ClassVar


class Stage:
    """One instance serves one stream, in a process of its own. The docstring's first line describes it.

    Annotate `config` or `state` with a pydantic model to get one. `config` holds the node's parameters.
    `state` begins with its defaults, and is saved with the output, so it survives a restart.
    """

    version: ClassVar[str | int | None] = None
    """By default the package's. Change it when results change, or stored ones are reused."""
    owner: ClassVar[str | None] = None
    """By default the package's maintainer or author."""

    process: Callable[..., Any]
    """Called for each sampled frame, in order.

    Its annotations are the stage's types. An argument is a `Frame`, a `Picture`, or a list of `Detection`,
    `Track`, `Object` or another plug-in's output. It returns or yields any number of one type: `Detection`,
    or a pydantic model of your own.
    """

    def start(self) -> None:
        """Called before the first frame, and again after a restart. Load models here."""

    def finish(self) -> Any:
        """Called at the end of the stream. It may return or yield what `process` may."""
