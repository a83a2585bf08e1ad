"""The `ingest` section."""

from pydantic import Field

from roadmesh.config.section import Section


class Ingest(Section):
    spool_mb: float = Field(default=2000, gt=0)
    reserve_mb: float | None = Field(default=None, ge=0, le=10**12)
    silence_s: float = Field(default=60, ge=5)
    stall_s: float = Field(default=5, ge=1)
    stale_fix_s: float = Field(default=60, ge=1)
