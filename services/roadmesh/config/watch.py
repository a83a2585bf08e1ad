"""The `watch` section."""

from pydantic import Field

from roadmesh.config.section import Section


class Watch(Section):
    historical_after_s: float = Field(default=600, gt=0)
    same_stay_s: float = Field(default=60, ge=0, le=86_400)
    lateness_s: float = Field(default=300, ge=0, le=86_400)
