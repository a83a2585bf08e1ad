"""The parameters of the built-in stages. None of them can name a file, or undo a camera's masks."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

from roadmesh.config.masks import Masks
from roadmesh.config.section import CommaSeparated
from roadmesh.pipelines.graph.values import nearest


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Label = Annotated[
    Literal["car", "truck", "bus", "motorcycle", "bicycle", "person", "vehicle"], BeforeValidator(_lower)
]


class Parameters(BaseModel):
    """The context of a validation is a function that gives the names of the site's detectors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Decode(Parameters):
    sample_fps: float | None = Field(
        default=None, ge=0.5, le=60, description="Frames to analyse each second. By default, the site's."
    )


class Detect(Parameters):
    model: str | None = Field(
        default=None, description="A detector that the site has. By default, the camera's."
    )

    @field_validator("model")
    @classmethod
    def _known(cls, name: str | None, info: ValidationInfo) -> str | None:
        assert info.context
        if name is not None and name not in (known := info.context()):
            raise ValueError(
                f"{name[:100]!r} is not a detector that this site has configured or registered; "
                + nearest(name, known, "detectors")
            )
        return name


class Filter(Parameters):
    labels: Annotated[tuple[Label, ...], CommaSeparated] = Field(
        default=(), description="The labels to keep. By default, all."
    )
    min_confidence: float = Field(default=0.0, ge=0, le=1, description="The least confidence to keep.")
    min_width_px: int = Field(default=0, ge=0, le=100_000, description="The narrowest box to keep.")
    min_height_px: int = Field(default=0, ge=0, le=100_000, description="The lowest box to keep.")
    zones: Masks = Field(
        default=(),
        description="Keeps only boxes whose bottom centre is in one of these: [x, y, width, height] or a "
        "polygon, in fractions of the picture.",
    )

    @field_validator("labels")
    @classmethod
    def _in_order(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(labels)))


class Merge(Parameters):
    overlap: float = Field(
        default=0.5, gt=0, le=1, description="The intersection over union at which two boxes are one object."
    )
    keep: Annotated[Literal["either", "both"], BeforeValidator(_lower)] = Field(
        default="either", description="Whether to keep what either input found, or only what both did."
    )


class Recognize(Parameters):
    plates: bool = Field(default=True, description="Whether to read plates. Without, it only counts.")
    clear_confidence: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="What the detector gives a vehicle in plain view. By default, the detector's own figure.",
    )
