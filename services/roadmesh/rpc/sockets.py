"""The addresses that a process listens on."""

import socket

import grpc

from roadmesh.domain.errors import InputError

ALONE_ON_PORT = ("grpc.so_reuseport", 0)
"""By default a second server on the same port would start, and take half of the connections."""


def resolved(address: str, setting: str) -> tuple[str, int]:
    """One IP address. Given a name with two, gRPC would be content with whichever was not in use."""
    host, _, port = address.rpartition(":")
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"{setting}: no host is named {host!r}") from None
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0]), int(port)


def bind(
    server: grpc.Server, host: str, port: int, key: str, credentials: grpc.ServerCredentials | None = None
) -> str:
    """Gives the address, with the port that was chosen for port 0. `key` is its setting under `serve`."""
    address = joined(host, port)
    try:
        port = (
            server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
        )
    except RuntimeError:
        raise InputError(
            f"cannot listen on {address}: the port is in use or reserved, or the address is not this "
            f"machine's. Pick another with --{key} or serve.{key}"
        ) from None
    return joined(host, port)


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
