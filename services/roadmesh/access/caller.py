"""Who the work in hand is for."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import cast

from roadmesh.domain.errors import DeniedError, InputError
from roadmesh.v1 import access_pb2 as pb

ANONYMOUS = "anonymous"
"""Whoever reaches a site that has no users or keys."""
KEY_PREFIX, CERTIFICATE_PREFIX = "key:", "cert:"
"""Before the names of callers that the configuration knows. No user's name has a colon."""
MAX_PURPOSE_CHARS = 200


class NoPurposeError(DeniedError):
    """It is in the audit log already."""


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: pb.Role
    purpose: str = ""
    key: str = ""
    """The id of the user's key, if the call came with one."""

    @property
    def is_admin(self) -> bool:
        return self.role == pb.ROLE_ADMIN


caller: ContextVar[Caller] = ContextVar("caller")
"""Set for each call. It has no default, so work for nobody fails."""

before_answering: ContextVar[dict[object, Callable[[], None]]] = ContextVar("before_answering")
"""Checks that a server makes before each message of this call's answer."""


def role_named(name: str) -> pb.Role:
    return cast(pb.Role, pb.Role.Value(f"ROLE_{name.upper()}"))


def name_of(role: pb.Role) -> str:
    return str(pb.Role.Name(role)).removeprefix("ROLE_").lower()


def check_purpose(text: str) -> str:
    if len(text := text.strip()) > MAX_PURPOSE_CHARS:
        raise InputError(f"a purpose may have at most {MAX_PURPOSE_CHARS} characters")
    return text.encode(errors="replace").decode()
