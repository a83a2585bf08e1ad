"""The `cassandra` section."""

from typing import Annotated

from pydantic import Field

from roadmesh.config.section import Address, CommaSeparated, Section


class Cassandra(Section):
    servers: Annotated[list[Address], CommaSeparated] = Field(min_length=1)
    keyspace: str = Field(default="roadmesh", pattern=r"^[a-z][a-z0-9_]{0,47}$")
