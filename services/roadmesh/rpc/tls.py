"""gRPC's credentials from PEM files."""

import ssl
from pathlib import Path

import grpc

from roadmesh.config.section import Tls
from roadmesh.domain.errors import InputError


def for_server(tls: Tls) -> grpc.ServerCredentials:
    ca, key, certificate = _checked(tls, "serve.tls")
    assert key and certificate
    return grpc.ssl_server_credentials([(key, certificate)], ca, require_client_auth=ca is not None)


def for_client(tls: Tls) -> grpc.ChannelCredentials:
    ca, key, certificate = _checked(tls, "server.tls")
    # gRPC's Python wheel would trust a list of its own, without the authorities that a site has added.
    system = ssl.get_default_verify_paths().cafile
    return grpc.ssl_channel_credentials(
        ca or (Path(system).read_bytes() if system else None), key, certificate
    )


def _checked(tls: Tls, section: str) -> list[bytes | None]:
    """gRPC reports a bad file only as a failure to bind or to connect."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if tls.ca:
            context.load_verify_locations(tls.ca)
    except ssl.SSLError:
        raise InputError(f"{section}.ca: {tls.ca} is not a PEM certificate") from None
    try:
        if tls.certificate:
            context.load_cert_chain(tls.certificate, tls.key, password="")
    except ssl.SSLError:
        raise InputError(
            f"{section}: {tls.certificate} and {tls.key} should be a PEM certificate and its unencrypted key"
        ) from None
    return [path.read_bytes() if path else None for path in (tls.ca, tls.key, tls.certificate)]
