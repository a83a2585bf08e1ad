"""`roadmesh disclose` and `erase`."""


def disclose() -> None:
    """Exports everything about a plate."""


def erase() -> None:
    """Erases everything about a plate."""
