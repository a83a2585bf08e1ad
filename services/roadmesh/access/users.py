"""Changes to users and keys, and the rules for them. Each is audited before it is made."""

import re
import secrets
from collections.abc import Callable

from roadmesh.access.accounts import AccountBook, Accounts, Key, User, hash_of
from roadmesh.access.caller import ANONYMOUS, Caller, caller, name_of, role_named
from roadmesh.access.gate import Gate
from roadmesh.access.passwords import Guesses, hashed
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.v1 import access_pb2 as pb

SESSION_MS = 12 * 3_600_000
MAX_SESSIONS, MAX_KEYS = 10, 100
_ROLES = (pb.ROLE_CONSUMER, pb.ROLE_DEVELOPER, pb.ROLE_ADMIN)
_LATEST_MS = 7_258_118_400_000


class NameTakenError(InputError):
    pass


class Users:
    def __init__(self, book: AccountBook, gate: Gate) -> None:
        self._book, self._gate = book, gate
        self._guesses = Guesses()

    def log_in(self, name: str, password: str) -> tuple[Key, str] | None:
        user = self._book.latest.fresh().users.get(name)
        password_hash = user.password_hash if user and not user.disabled else ""
        # What is not a user's name may be a password that was typed in the wrong box.
        who = Caller(name if user else "(unknown)", pb.ROLE_UNSPECIFIED)
        if not self._guesses.is_right(name, password, password_hash):
            self._gate.log.append(who, "log_in refused", {})
            return None
        key, secret = _new_key(name, "log-in", now_ms() + SESSION_MS)
        key.is_session = True

        def begin(accounts: Accounts) -> None:
            if name not in accounts.users or accounts.users[name].password_hash != password_hash:
                raise DeniedError("the password has just been changed")
            accounts.keys[hash_of(secret)] = key
            sessions = [one for one in accounts.keys.values() if one.user == name and one.is_session]
            accounts.revoke(lambda one: one in sessions[:-MAX_SESSIONS])

        self._gate.log.append(who, "log_in", {"key": key.id})
        self._book.change(begin)
        return key, secret

    def log_out(self) -> None:
        id = caller.get().key
        if any(key.id == id and key.is_session for key in self._book.latest.fresh().keys.values()):
            self._change("log_out", {"key": id}, lambda accounts: accounts.revoke(lambda key: key.id == id))

    def set(self, request: pb.SetUserRequest) -> User:
        who, name = caller.get(), request.name
        old = self._book.latest.fresh().users.get(name)
        changes = self._changes(request, old)

        def edit(accounts: Accounts) -> None:
            had_admin, user = accounts.has_admin, accounts.users.get(name)
            if user and request.create:
                raise NameTakenError(f"the user {name!r} exists; change it with `roadmesh users set`")
            if not (user or request.create):
                _named(accounts, name)
            if not (user or request.role):
                raise InputError("a new user needs a role: admin, developer or consumer")
            accounts.users[name] = new = User.model_validate(dict(user or {}) | changes)
            if "password_hash" in changes or new.disabled:
                accounts.revoke(lambda key: key.user == name and key.is_session and key.id != who.key)
            if had_admin and not accounts.has_admin:
                raise InputError(f"{name!r} is the last admin; make another first")
            if who.name == ANONYMOUS and not (accounts.has_admin and new.password_hash):
                raise InputError("the first user closes the site, so it must be an admin with a password")

        if old is None and request.create and _is_name(name):
            self._gate.forget_user(name)
        terms = {"user": name} | {key: value for key, value in changes.items() if key != "password_hash"}
        terms |= {"password": "set" if request.password else "revoked"} if "password_hash" in changes else {}
        return self._change("set_user" if old else "add_user", terms, edit).users[name]

    def remove(self, name: str, force: bool) -> None:
        def edit(accounts: Accounts) -> None:
            had_admin = accounts.has_admin
            _named(accounts, name)
            del accounts.users[name]
            accounts.revoke(lambda key: key.user == name)
            if ((had_admin and not accounts.has_admin) or not accounts.users) and not force:
                raise InputError(
                    f"{name!r} is the last {'admin' if had_admin else 'user'}; make another first, or give "
                    "--force. A site with no users or keys is open to anyone on its machine"
                )

        self._change("remove_user", {"user": name}, edit)
        self._gate.forget_user(name)

    def create_key(self, request: pb.CreateKeyRequest) -> tuple[Key, str]:
        who = caller.get()
        if not (request.user or who.key):
            raise InputError("name the user whose key it is to be")
        if (name := request.user or who.name) != who.name and not who.is_admin:
            raise DeniedError("only an admin may make a key for somebody else")
        expires_ms = request.expires_ms if request.HasField("expires_ms") else None
        if expires_ms is not None and not now_ms() < expires_ms < _LATEST_MS:
            raise InputError("a key's expiry should be in the future, and before the year 2200")
        key, secret = _new_key(name, check_name(request.note, "a key's note"), expires_ms)

        def edit(accounts: Accounts) -> None:
            _named(accounts, name)
            if sum(one.user == name and not one.is_session for one in accounts.keys.values()) >= MAX_KEYS:
                raise InputError(f"a user may have {MAX_KEYS} keys; revoke one first")
            for own in accounts.keys.values():
                if own.id == who.key and own.expires_ms and not own.is_session:
                    # It may not renew itself.
                    key.expires_ms = min(own.expires_ms, expires_ms or own.expires_ms)
            accounts.keys[hash_of(secret)] = key

        self._change("create_key", {"key": key.id, "user": name, "note": key.note}, edit)
        return key, secret

    def revoke_key(self, id: str) -> None:
        def edit(accounts: Accounts) -> None:
            if id not in (key.id for key in visible_keys(accounts)):
                # It is not repeated, because it may be the key itself.
                raise NotFoundError("no key has that id; `roadmesh keys list` shows the ids")
            accounts.revoke(lambda key: key.id == id)

        self._change("revoke_key", {"key": id}, edit)

    def _changes(self, request: pb.SetUserRequest, old: User | None) -> dict[str, object]:
        who, name = caller.get(), request.name
        changes: dict[str, object] = {"disabled": request.disabled} if request.HasField("disabled") else {}
        if request.role and request.role not in _ROLES:
            raise InputError("the role should be admin, developer or consumer")
        if request.role and not (old and role_named(old.role) == request.role):
            changes["role"] = name_of(request.role)
        if not who.is_admin and (name != who.name or changes or request.create):
            raise DeniedError("only an admin may change users; others may change their own password")
        if not _is_name(name):
            raise InputError(
                f"a user's name is 1 to 64 of a-z, 0-9 and . _ - @, in lower case, and is not {ANONYMOUS!r}"
            )
        if request.HasField("password"):
            is_own = old is not None and name == who.name and (old.password_hash or not who.is_admin)
            if (
                is_own
                and old
                and not self._guesses.is_right(name, request.current_password, old.password_hash)
            ):
                raise DeniedError("the current password is wrong; an admin can set a new one")
            changes["password_hash"] = request.password and hashed(request.password)
        return changes

    def _change(self, action: str, terms: dict[str, object], edit: Callable[[Accounts], None]) -> Accounts:
        edit(self._book.latest.fresh().model_copy(deep=True))  # What would be refused is not logged as done.
        self._gate.audit(action, terms, needs_purpose=False)
        return self._book.change(edit)


def visible_keys(accounts: Accounts) -> list[Key]:
    who = caller.get()
    return [
        key
        for key in accounts.keys.values()
        if (who.is_admin or key.user == who.name) and not key.has_expired
    ]


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9][a-z0-9._@-]{0,63}", text)) and text != ANONYMOUS


def _named(accounts: Accounts, name: str) -> None:
    if name not in accounts.users:
        raise NotFoundError(f"there is no user {name[:80]!r}; add one with `roadmesh users add`")


def _new_key(user: str, note: str, expires_ms: int | None) -> tuple[Key, str]:
    key = Key(id=secrets.token_hex(6), user=user, note=note, created_ms=now_ms(), expires_ms=expires_ms)
    return key, f"rm_{secrets.token_urlsafe(32)}"
