"""The limits that plug-ins run within."""

from pydantic import Field

from roadmesh.config.section import Section


class Plugins(Section):
    timeout_s: float = Field(default=30, gt=0, le=86_400)
    start_timeout_s: float = Field(default=120, gt=0, le=86_400)
