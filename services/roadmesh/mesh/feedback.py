"""Control answers FeedbackService."""

from collections.abc import Iterator, Sequence

from roadmesh.mesh.parts import Parts


def servicers(parts: Parts, names: Sequence[str]) -> Iterator[object]:
    if "control" in names:
        from roadmesh.feedback.service import FeedbackService

        yield FeedbackService(parts.store, parts.config)


def start(parts: Parts, names: Sequence[str]) -> None:
    """Nothing runs in the background: the sweep completes what was cut short."""
