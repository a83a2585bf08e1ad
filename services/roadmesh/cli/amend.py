"""`roadmesh amend`."""


def amend() -> None:
    """Removes, re-times or re-positions a recording, an import or a period of a camera."""
