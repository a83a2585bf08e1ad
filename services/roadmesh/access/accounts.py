"""The site's users and their keys. They are one record, so that a change sees and keeps all of it whole."""

import hashlib
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from roadmesh.access.caller import Caller, role_named
from roadmesh.access.latest import Latest
from roadmesh.config.access import RoleName
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.shelves import change

MAX_RECORD_BYTES = 2_000_000
_PLACE = ("access", "accounts")


class User(BaseModel):
    role: RoleName
    password_hash: str = ""
    disabled: bool = False


class Key(BaseModel):
    id: str
    user: str
    note: str = ""
    created_ms: int
    expires_ms: int | None = None
    is_session: bool = False

    @property
    def has_expired(self) -> bool:
        return self.expires_ms is not None and self.expires_ms <= now_ms()


class Accounts(BaseModel):
    format: Literal[1] = 1
    users: dict[str, User] = {}
    keys: dict[str, Key] = {}
    """By `hash_of` the secret."""

    def holder(self, secret: str) -> Caller | None:
        key = self.keys.get(hash_of(secret))
        if key is None or key.has_expired or (user := self.users[key.user]).disabled:
            return None
        return Caller(key.user, role_named(user.role), key=key.id)

    def revoke(self, which: Callable[[Key], bool]) -> None:
        self.keys = {hashed: key for hashed, key in self.keys.items() if not which(key)}

    @property
    def has_admin(self) -> bool:
        return any(user.role == "admin" and not user.disabled for user in self.users.values())


class AccountBook:
    """What it gives is shared between threads, and must not be altered."""

    def __init__(self, store: Store) -> None:
        self._shelves = store.shelves
        self._parsed: tuple[bytes | None, Accounts] = None, Accounts()
        self.latest = Latest[Accounts](self._read)

    def change(self, edit: Callable[[Accounts], object]) -> Accounts:
        """`edit` may run more than once."""

        def edited(old: bytes | None) -> bytes:
            accounts = _parse(old)
            accounts.revoke(lambda key: key.has_expired)
            edit(accounts)
            new = accounts.model_dump_json().encode()
            if len(new) > max(MAX_RECORD_BYTES, len(old or b"")):
                raise InputError("the site has no room for more users and keys; remove some that are unused")
            return new

        return _parse(change(self._shelves, *_PLACE, edited))

    def _read(self, _: Accounts | None) -> Accounts:
        stored, parsed = self._shelves.get(*_PLACE), self._parsed
        if stored != parsed[0]:
            self._parsed = parsed = stored, _parse(stored)
        return parsed[1]


def hash_of(secret: str) -> str:
    """A key is random and long, so a fast hash is enough, and the time of a look-up says nothing of it."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _parse(stored: bytes | None) -> Accounts:
    return Accounts() if stored is None else Accounts.model_validate_json(stored)
