"""The `pipelines` section."""

from pydantic import Field

from roadmesh.config.section import Section


class Pipelines(Section):
    backlog_mb: float = Field(default=1000, gt=0)
    backlog_hours: float = Field(default=1, gt=0)
