"""The boundary between roadmesh and an inference back end."""

from collections.abc import Sequence
from typing import Protocol

from roadmesh.domain.boxes import Floats, Image


class Network(Protocol):
    """A model that takes (H, W, 3) BGR uint8 pictures. Scaling and normalising are part of the model."""

    description: str
    """The back end and precision, for people and for the lineage."""
    batch_size: int
    """How many pictures at once keep the device busy."""

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        """Each picture's outputs, with no batch axis. Sizes may differ. Raises UnavailableError.

        The networks that `Models` gives out may be called from many threads at once.
        """
        ...
