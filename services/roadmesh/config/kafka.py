"""The `kafka` section."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from roadmesh.config.section import Address, CommaSeparated, Secret, Section, Tls

Mirrored = Literal["frameinfo", "dets", "tracks", "sightings"]


class Kafka(Section):
    servers: Annotated[list[Address], CommaSeparated] = Field(min_length=1)
    domain: str = Field(default="roadmesh", pattern=r"^[A-Za-z0-9-]{1,60}$")
    tls: Tls | None = None
    sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    username: str | None = None
    password: Secret | None = None
    replication: int | None = Field(default=None, ge=1)
    video_retention_hours: float = Field(default=24, gt=0)
    cameras_per_group: int = Field(default=32, ge=1)
    cameras_per_producer: float = Field(default=200, gt=0)
    cameras_per_consumer: float = Field(default=4, gt=0)
    takeover_s: float = Field(default=10, ge=1, le=300)
    mirror_json: Annotated[list[Mirrored], CommaSeparated] = []

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("username and password go together")
        return self

    @property
    def partitions(self) -> int:
        """Of a new group: TORNADO's max(t/p, t/c), with throughput counted in cameras."""
        return math.ceil(self.cameras_per_group / min(self.cameras_per_producer, self.cameras_per_consumer))
