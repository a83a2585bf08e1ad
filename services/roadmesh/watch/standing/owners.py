"""Whom a standing query works for, when nobody is calling."""

from roadmesh.access.accounts import Accounts
from roadmesh.access.caller import ANONYMOUS, CERTIFICATE_PREFIX, KEY_PREFIX, Caller, role_named
from roadmesh.access.grants import SITE, Snapshot
from roadmesh.config.rpc import Serve


def owner_named(name: str, accounts: Accounts, serve: Serve) -> Caller | None:
    """With the role that they have now. None if they are gone, or disabled."""
    role = _role(name, accounts, serve)
    return Caller(name, role_named(role)) if role else None


def may_see(who: Caller, grants: Snapshot, camera: str, recording: str) -> bool:
    sources = grants.cameras.get(camera, SITE), grants.private_recordings.get(recording, SITE)
    return all(grant.is_seen_by(who) for grant in sources)


def _role(name: str, accounts: Accounts, serve: Serve) -> str | None:
    """A configuration that names no keys cannot tell that one is gone, so it gives the least role."""
    if name.startswith(KEY_PREFIX):
        if (key := name.removeprefix(KEY_PREFIX)) in serve.api_keys:
            return serve.key_roles.get(key, "admin")
        return None if serve.api_keys else "consumer"
    if name.startswith(CERTIFICATE_PREFIX):
        if serve.certificate_roles:
            return serve.certificate_roles.get(name.removeprefix(CERTIFICATE_PREFIX))
        return "admin" if serve.tls and serve.tls.ca and not accounts.users else "consumer"
    if name == ANONYMOUS or name.startswith("local:"):
        return "admin"
    user = accounts.users.get(name)
    return user.role if user and not user.disabled else None
