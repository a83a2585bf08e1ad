"""What an ONNX file does not say of its detector."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, field_validator

from roadmesh.config.section import CommaSeparated, Section

Layout = Literal["detr", "rt-detr", "yolov5", "yolov8", "yolov10", "yolox", "boxes"]
_Side = Annotated[int, Field(ge=32, le=4096)]

_USUAL: dict[Layout, dict[str, Any]] = {
    "detr": {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)},
    "yolov5": {"fit": "letterbox"},
    "yolov8": {"fit": "letterbox"},
    "yolov10": {"fit": "letterbox"},
    "yolox": {"fit": "letterbox", "channels": "bgr", "scale": 1},
}


class Description(Section):
    """The model is given (pixel / scale - mean) / std. The fields are named as the command's options."""

    layout: Layout = "detr"
    size: tuple[_Side, _Side] | None = None
    """(width, height)."""
    fit: Literal["stretch", "letterbox"] = "stretch"
    channels: Literal["rgb", "bgr"] = "rgb"
    scale: float = Field(default=255, gt=0)
    mean: Annotated[tuple[float, ...], CommaSeparated] = (0.0,)
    std: Annotated[tuple[PositiveFloat, ...], CommaSeparated] = (1.0,)

    @classmethod
    def usual(cls, layout: Layout) -> Self:
        return cls(layout=layout, **_USUAL.get(layout, {}))

    @field_validator("size", mode="before")
    @classmethod
    def _sides(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not (found := re.fullmatch(r"\s*(\d+)\s*(?:[xX×*,]\s*(\d+)\s*)?", value)):
            raise ValueError(f"{value!r} should be WIDTHxHEIGHT, such as 640x384")
        return found[1], found[2] or found[1]

    @field_validator("mean", "std")
    @classmethod
    def _one_for_each_channel(cls, numbers: tuple[float, ...]) -> tuple[float, ...]:
        if len(numbers) not in (1, 3):
            raise ValueError("should be one number, or three with commas between them")
        return numbers
