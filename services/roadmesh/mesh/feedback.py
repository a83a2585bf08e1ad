"""Control answers FeedbackService."""

from collections.abc import Iterator, Sequence

from roadmesh.mesh.parts import Parts


def servicers(parts: Parts, names: Sequence[str]) -> Iterator[object]:
    if "control" in names:
        from roadmesh.feedback.service import FeedbackService

        yield FeedbackService(parts.store, parts.config)
