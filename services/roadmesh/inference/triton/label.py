"""What a client must know of a served model. It travels as a parameter in the model's configuration."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from roadmesh.domain.digest import digest
from roadmesh.inference.detector import DetectorSpec

PARAMETER = "roadmesh"
FINDER, READER, DETECTOR, APPEARANCE = "text_finder", "text_reader", "detector", "appearance"


class Label(BaseModel, frozen=True):
    format: Literal[1, 2] = 1
    """2 is a text reader that gives its features too."""
    title: str
    weights: str
    """The checksum of the ONNX file that it was made from, after the name and version of a registered one."""
    spec: DetectorSpec | None = None
    characters: list[str] = []

    @property
    def version(self) -> int:
        """Requests name it, so a server that comes back with other weights cannot answer them."""
        # `weights` covers the letterbox, and repositories that were filled without it keep their versions.
        return int(digest(self.model_dump(mode="json", exclude={"spec": {"letterbox"}}))[:7], 16) + 1


def detector_title(name: str) -> str:
    """A folder is known by its last name, since a client need not have it."""
    return Path(name).name if Path(name).is_absolute() else name


def detector_model(name: str) -> str:
    """The name under which Triton serves it."""
    return f"{DETECTOR}_{re.sub(r'[^A-Za-z0-9-]', '_', detector_title(name))}"
