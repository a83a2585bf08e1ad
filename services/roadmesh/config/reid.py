"""The `reid` section."""

from pydantic import Field

from roadmesh.config.section import Section

DEFAULT_APPEARANCE_MODEL = "facebook/dinov2-small"


class Reid(Section):
    enabled: bool | None = None
    """If it is not set, a process begins to make vectors at its first search."""
    model: str = Field(default=DEFAULT_APPEARANCE_MODEL, min_length=1)
    keep_days: float = Field(default=3650, gt=0, le=3650)
