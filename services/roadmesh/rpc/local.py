"""Calls a servicer in this process, so that a command with no server runs the same checks and audit."""

import getpass
import os
from functools import partial
from typing import Any, NoReturn

from grpc import StatusCode

from roadmesh.access.caller import Caller, caller, check_purpose
from roadmesh.domain.errors import InputError
from roadmesh.v1.access_pb2 import ROLE_ADMIN


def act_as_local_user(purpose: str = "") -> None:
    """As an admin: whoever can open the store itself could read all of it anyway."""
    caller.set(Caller(f"local:{login_name()}", ROLE_ADMIN, check_purpose(purpose)))


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return str(os.getuid())


class LocalStub:
    def __init__(self, servicer: object) -> None:
        self._servicer = servicer

    def __getattr__(self, method: str) -> Any:
        return partial(getattr(self._servicer, method), context=_Context())


class _Context:
    def is_active(self) -> bool:
        return True

    def abort(self, _: StatusCode, details: str) -> NoReturn:
        raise InputError(details)
