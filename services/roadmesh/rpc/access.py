"""Who is calling, and who may listen where."""

import logging
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_address
from urllib.parse import unquote

import grpc

from roadmesh.access.accounts import AccountBook, Accounts, hash_of
from roadmesh.access.audit import AuditLog
from roadmesh.access.caller import (
    ANONYMOUS,
    CERTIFICATE_PREFIX,
    KEY_PREFIX,
    Caller,
    check_purpose,
    role_named,
)
from roadmesh.config.rpc import Serve
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.rpc.channels import PURPOSE_HEADER
from roadmesh.rpc.sockets import resolved
from roadmesh.store import Store
from roadmesh.v1.access_pb2 import ROLE_ADMIN

logger = logging.getLogger(__name__)


class Callers:
    """With no store, only the configuration's keys and certificates are known."""

    def __init__(self, config: Serve, store: Store | None) -> None:
        self._config = config
        self._accounts = AccountBook(store).latest if store else None
        self._log = AuditLog(store) if store else None
        self._configured = {
            hash_of(key.get_secret_value()): Caller(
                KEY_PREFIX + name, role_named(config.key_roles.get(name, "admin"))
            )
            for name, key in config.api_keys.items()
        }
        self.socket = resolved(config.listen, "serve.listen")
        self._is_local = ip_address(self.socket[0]).is_loopback
        self.may_be_open = not config.api_keys and bool(
            self._is_local or config.allow_unauthenticated or (config.tls and config.tls.ca)
        )
        if not self._is_local:
            self._check_exposure()

    def refresh(self) -> None:
        if self._accounts:
            self._accounts.refresh()

    def identify(self, context: grpc.ServicerContext, may_be_stale: bool) -> Caller | None:
        """None is refused. It raises UnavailableError where only the store could tell, and is down."""
        scheme, _, key = str(dict(context.invocation_metadata()).get("authorization", "")).partition(" ")
        key = key.strip() if scheme.lower() == "bearer" else ""
        if configured := self._configured.get(hash_of(key)):
            return configured
        names = [name.decode(errors="replace") for name in context.peer_identities() or ()]
        for name in () if key else names:
            if role := self._config.certificate_roles.get(name):
                return Caller(CERTIFICATE_PREFIX + name, role_named(role))
        if not (key or self.may_be_open):
            return None
        if self._accounts is None:
            return self._judge(Accounts(), key, names)
        if not may_be_stale:
            return self._judge(self._accounts.fresh(), key, names)
        return self._judge(self._accounts.known(), key, names) or self._judge(
            self._accounts.known(0), key, names
        )

    def note_refusal(self, who: Caller, method: str) -> None:
        with suppress(UnavailableError):
            if self._log and self._accounts and not self._accounts.is_down:
                self._log.append(who, "refused", {"method": method})

    def _judge(self, accounts: Accounts, key: str, certified: list[str]) -> Caller | None:
        if accounts.users or not self.may_be_open or self._config.certificate_roles:
            return accounts.holder(key)
        if certified:
            return Caller(CERTIFICATE_PREFIX + certified[0], ROLE_ADMIN)
        # The console's own socket shows no certificate.
        return None if self._config.tls and self._config.tls.ca else Caller(ANONYMOUS, ROLE_ADMIN)

    def _check_exposure(self) -> None:
        config, has_keys = self._config, True
        with suppress(UnavailableError):  # Nobody gets in without a key, whatever the store holds.
            has_keys = bool(config.api_keys or (self._accounts and self._accounts.fresh().users))
        if not (has_keys or self.may_be_open):
            raise InputError(
                f"serve.listen: anyone who can reach {config.listen} could search it. Add an admin with "
                "`roadmesh users add`, or set serve.api_keys, or serve.tls.ca for client certificates, "
                "or say `allow_unauthenticated: true` under serve"
            )
        if has_keys and not config.tls:
            logger.warning("keys, passwords and plates cross the network unencrypted; set serve.tls")


def with_purpose(who: Caller, context: grpc.ServicerContext) -> Caller:
    given = str(dict(context.invocation_metadata()).get(PURPOSE_HEADER, ""))
    return replace(who, purpose=check_purpose(unquote(given)))
