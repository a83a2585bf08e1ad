"""The `triton` section."""

from pydantic import Field

from roadmesh.config.section import Address, Section, Tls


class Triton(Section):
    address: Address
    tls: Tls | None = None
    timeout_s: float = Field(default=60, gt=0, le=3600)
    wait_s: float = Field(default=60, ge=0, le=86_400)
