"""How plug-ins fail."""

from collections.abc import Sequence

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.threads import StoppedError


class ChildError(Exception):
    """Its message is the reason, as in "it raised ValueError"."""


class PluginError(UnavailableError):
    """It stops the run at its last checkpoint. The same plug-in will most likely fail there again."""

    def __init__(self, message: str, node: str) -> None:
        super().__init__(message)
        self.node = node


class ClosedError(StoppedError, UnavailableError):
    """The stage was closed under its run. As a plain StoppedError, it would make the frame a dead letter."""


class ParameterError(InputError):
    def __init__(self, faults: Sequence[tuple[str, str]]) -> None:
        """Each fault is a key, dotted if it is nested and empty if all are at fault, and the cause."""
        super().__init__("\n".join(f"{key}: {cause}" if key else cause for key, cause in faults))
        self.faults = list(faults)
