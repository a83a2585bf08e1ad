"""The `video` section."""

from pydantic import Field

from roadmesh.config.section import Section


class Video(Section):
    keep_days: float = Field(default=0, ge=0)
    """For each camera that has no `keep_video_days` of its own. 0 keeps nothing."""
    upload_days: float = Field(default=7, ge=0)
    upload_gb_per_day: float = Field(default=100, gt=0)
    """For each user who is no admin."""
    piece_s: float = Field(default=20, ge=1, le=300)
