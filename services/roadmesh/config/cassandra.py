"""The `cassandra` section."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from roadmesh.config.section import Address, CommaSeparated, Secret, Section, Supplied, Tls


class Cassandra(Section):
    servers: Annotated[list[Address], CommaSeparated] = Field(min_length=1)
    keyspace: str = Field(default="roadmesh", pattern=r"^[a-z][a-z0-9_]{0,47}$")
    datacenter: str | None = None
    tls: Tls | None = None
    tls_name: str | None = None
    username: Supplied | None = None
    password: Secret | None = None
    replication: int | None = Field(default=None, ge=1)
    # No weaker level, because a writer must read every earlier revision.
    consistency: Literal["LOCAL_QUORUM", "QUORUM", "ALL"] = "LOCAL_QUORUM"

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("username and password go together")
        if self.tls_name and not self.tls:
            raise ValueError("tls_name needs tls")
        return self
