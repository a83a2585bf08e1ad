"""The `health` section."""

from pydantic import Field

from roadmesh.config.section import Section


class Health(Section):
    alerts: bool = True
    alert_after_s: float = Field(default=60, ge=1, le=86_400)
    min_disk_days: float = Field(default=7, ge=0, le=3650)
    min_plate_px: int = Field(default=60, ge=0, le=1000)
    min_read_rate: float = Field(default=0.5, ge=0, le=1)
