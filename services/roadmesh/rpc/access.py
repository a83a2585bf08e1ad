"""Who is calling, and who may listen where."""

import hashlib
import hmac
import logging
import socket
from ipaddress import ip_address

import grpc

from roadmesh.config.rpc import Serve
from roadmesh.domain.errors import InputError

ANONYMOUS = "anonymous"

logger = logging.getLogger(__name__)


class Callers:
    def __init__(self, config: Serve) -> None:
        self._digests = {name: _digest(key.get_secret_value()) for name, key in config.api_keys.items()}

    def identify(self, context: grpc.ServicerContext) -> str | None:
        """The name of the caller's key or, where there are no keys, of its certificate. None is refused."""
        if not self._digests:
            return next(
                (name.decode(errors="replace") for name in context.peer_identities() or ()), ANONYMOUS
            )
        scheme, _, key = str(dict(context.invocation_metadata()).get("authorization", "")).partition(" ")
        given = _digest(key.strip())
        # Hashes of one length, and all of them compared, so that the time taken says nothing of a key.
        names = [name for name, digest in self._digests.items() if hmac.compare_digest(digest, given)]
        return names[0] if names and scheme.lower() == "bearer" else None


def grpc_socket(config: Serve) -> tuple[str, int]:
    host, port = _resolved(config.listen, "serve.listen")
    if not ip_address(host).is_loopback:
        if not (config.api_keys or (config.tls and config.tls.ca) or config.allow_unauthenticated):
            raise InputError(
                f"serve.listen: anyone who can reach {config.listen} could search it. Set serve.api_keys, or "
                "serve.tls.ca for client certificates, or say `allow_unauthenticated: true` under serve"
            )
        if config.api_keys and not config.tls:
            logger.warning("API keys and plates cross the network unencrypted; set serve.tls")
    return host, port


def metrics_socket(config: Serve) -> tuple[str, int] | None:
    if config.metrics is None:
        return None
    host, port = _resolved(config.metrics, "serve.metrics")
    if not (ip_address(host).is_loopback or config.allow_remote_metrics):
        raise InputError(
            f"serve.metrics: anyone who can reach {config.metrics} could read the metrics, with no key. "
            "Use 127.0.0.1, or say `allow_remote_metrics: true` under serve"
        )
    return host, port


def _resolved(address: str, setting: str) -> tuple[str, int]:
    """One IP address. Given a name with two, gRPC would be content with whichever was not in use."""
    host, _, port = address.rpartition(":")
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"{setting}: no host is named {host!r}") from None
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0]), int(port)


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()
