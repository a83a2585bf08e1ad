"""The `console` section."""

from roadmesh.config.section import Address, Section


class Console(Section):
    listen: Address = "127.0.0.1:8080"
