"""Who the work in hand is for."""

from contextvars import ContextVar
from dataclasses import dataclass

from roadmesh.v1 import access_pb2 as pb


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: pb.Role
    purpose: str = ""

    @property
    def is_admin(self) -> bool:
        return self.role == pb.ROLE_ADMIN


caller: ContextVar[Caller] = ContextVar("caller")
"""Set for each call. It has no default, so work for nobody fails."""
