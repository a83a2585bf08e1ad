"""The `triton` section."""

from roadmesh.config.section import Address, Section


class Triton(Section):
    address: Address
