"""What plug-ins take and give. None means unknown."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import Field

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Label = Literal["car", "truck", "bus", "motorcycle", "bicycle", "person", "vehicle"]
_Place = Annotated[float, Field(ge=-1e6, le=1e6)]
_Length = Annotated[float, Field(ge=0, le=1e6)]


class Box(NamedTuple):
    """Pixels of the upright, full-size frame, from its top left corner."""

    x: _Place
    y: _Place
    width: _Length
    height: _Length


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    """What is known of a sampled frame without its pixels."""

    time_ms: int
    """UTC, since 1970."""
    width: int
    height: int
    at: tuple[float, float] | None = None
    """The camera's latitude and longitude."""
    camera_moving: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Picture:
    """There is none for a frame in which nothing moved."""

    time_ms: int
    pixels: "NDArray[np.uint8]"
    """(height, width, 3) BGR, with the camera's masks blanked."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Detection:
    label: Label
    confidence: Annotated[float, Field(ge=0, le=1)]
    box: Box


@dataclass(frozen=True, slots=True, kw_only=True)
class Track:
    """What became of one track in this frame: it went on, or it ended."""

    id: str
    centre: tuple[float, float] | None = None
    """None once it has ended."""
    detection: int | None = None
    """Its place among the detections that the tracker was given."""
    confirmed: bool = False
    ended: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Object:
    """A confirmed track, with all that is known of it so far."""

    id: str
    label: Label
    confidence: float
    box: Box
    plate: str | None = None
    color: str | None = None
    direction: str | None = None
    heading: str | None = None
    sighting: str | None = None
    """The id that its sighting has, or will have."""
