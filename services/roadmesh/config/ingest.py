"""The `ingest` section."""

from pydantic import Field

from roadmesh.config.section import Section


class Ingest(Section):
    spool_mb: float = Field(default=2000, gt=0)
    silence_s: float = Field(default=60, ge=5)
