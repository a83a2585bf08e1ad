"""The `access` section."""

from roadmesh.config.section import Section


class Access(Section):
    purpose_required: bool = False
