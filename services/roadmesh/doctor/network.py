"""Why a server cannot be reached. Client libraries report all of these causes alike."""

import socket
import ssl
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from roadmesh.config.section import Tls

_WAIT_S = 3
_GUESS_S = 1
_AT_ONCE = 32
_WRONG_NAME = (62, 64)  # OpenSSL's codes for a host name and for an IP address.
_OUT_OF_DATE = (9, 10)


class Obstacle(NamedTuple):
    found: str
    mend: str


def split(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def obstacle(address: str, key: str, tls: Tls | None = None, name: str | None = None) -> Obstacle | None:
    """`key` is the configuration's section, and `name` what the certificate must have, if not the host."""
    host, port = split(address)
    try:
        link = socket.create_connection((host, port), _WAIT_S)
    except (socket.gaierror, UnicodeError):
        return Obstacle("its host name is not known", "Correct the name, or this machine's DNS.")
    except ConnectionRefusedError:
        return Obstacle("the connection is refused", "Start it, or correct its host and port.")
    except OSError as error:
        found = f"it cannot be reached ({error.strerror or f'no answer in {_WAIT_S} s'})"
        return Obstacle(found, "See that it is up, and that routes and firewalls let this machine reach it.")
    with link:
        return _handshake(link, key, tls, name or host) if tls else None


def obstacles(
    addresses: Sequence[str], key: str, tls: Tls | None = None, name: str | None = None
) -> dict[str, Obstacle]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        found = pool.map(lambda address: obstacle(address, key, tls, name), addresses)
        return {address: one for address, one in zip(addresses, found, strict=True) if one}


def demands_tls(address: str, key: str) -> Obstacle | None:
    """For a server that hangs up on plain talk. It is sent nothing but the handshake."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["h2"] if key in ("triton", "server") else [])
    with (
        suppress(OSError),
        socket.create_connection(split(address), _GUESS_S) as link,
        context.wrap_socket(link),
    ):
        return Obstacle("it speaks only TLS", f"Set {key}.tls, with `ca` if its authority is your own.")
    return None


def _handshake(link: socket.socket, key: str, tls: Tls, name: str) -> Obstacle | None:
    try:
        context = ssl.create_default_context(cafile=tls.ca)
        if tls.certificate:
            context.load_cert_chain(tls.certificate, tls.key, password="")
    except OSError:
        found = f"the files of {key}.tls cannot be used"
        return Obstacle(found, "Give readable PEM certificates, and their key with no passphrase.")
    context.set_alpn_protocols(["h2"] if key in ("triton", "server") else [])
    try:
        context.wrap_socket(link, server_hostname=name).close()
    except ssl.SSLCertVerificationError as error:
        if error.verify_code in _WRONG_NAME:
            other = " Or set cassandra.tls_name." if key == "cassandra" else ""
            return Obstacle(f"its certificate is not for {name}", f"Use a name that it has.{other}")
        if error.verify_code in _OUT_OF_DATE:
            return Obstacle(f"its {error.verify_message}", "Renew it, or correct this machine's clock.")
        found = f"its certificate is not trusted ({error.verify_message})"
        return Obstacle(found, f"Give the PEM file of the authority that signed it as {key}.tls.ca.")
    except OSError:
        mend = f"Use its TLS port, or remove {key}.tls. If it demands a client certificate, give one there."
        return Obstacle("it does not complete a TLS handshake", mend)
    return None
