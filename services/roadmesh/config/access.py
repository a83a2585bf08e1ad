"""The `access` section."""

from typing import Annotated, Literal

from pydantic import Field, IPvAnyNetwork

from roadmesh.config.section import CommaSeparated, Section

RoleName = Literal["admin", "developer", "consumer"]
_Days = Annotated[float, Field(gt=0, le=36_500)]


class Access(Section):
    purpose_required: bool = False
    lookback_days: dict[RoleName, _Days] = {}
    audit_terms_days: _Days | None = None
    camera_networks: Annotated[tuple[IPvAnyNetwork, ...], CommaSeparated] = ()
