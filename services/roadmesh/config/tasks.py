"""The `tasks` section."""

from pydantic import Field

from roadmesh.config.section import Section


class Tasks(Section):
    slots: int = Field(default=2, ge=1, le=64)
    lease_s: float = Field(default=15, ge=2, le=3600)
    turn_s: float = Field(default=60, ge=1, le=86_400)
    give_way_lag_s: float = Field(default=2, ge=0, le=3600)
    max_open: int = Field(default=20, ge=1, le=500)
    max_kept: int = Field(default=500, ge=1, le=2000)
    max_video_h: float = Field(default=168, gt=0)
    keep_days: float = Field(default=7, gt=0, le=3650)
