"""Certificates and passwords for testing. They are made when first wanted, and never committed."""

import secrets
from dataclasses import dataclass
from pathlib import Path

import trustme
from cryptography.hazmat.primitives import serialization
from filelock import FileLock

USERNAME = "roadmesh"


@dataclass(frozen=True)
class Certificates:
    """PEM files. `certificate` is a server's, for 127.0.0.1 and localhost. `ca` signed both."""

    ca: Path
    certificate: Path
    key: Path
    client_certificate: Path
    client_key: Path


def certificates(folder: Path) -> Certificates:
    """Each folder has an authority of its own."""
    names = ("ca.pem", "server.pem", "server.key", "client.pem", "client.key")
    files = Certificates(*(folder / name for name in names))
    with _locked(folder):
        if not files.ca.exists():
            authority = trustme.CA()
            _write(authority.issue_cert("127.0.0.1", "localhost"), files.certificate, files.key)
            _write(authority.issue_cert("client.test"), files.client_certificate, files.client_key)
            files.ca.write_bytes(authority.cert_pem.bytes())
    return files


def password_file(folder: Path) -> Path:
    with _locked(folder):
        if not (path := folder / "password").exists():
            path.write_text(secrets.token_hex(16))
    return path


def _locked(folder: Path) -> FileLock:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(folder / "lock")


def _write(issued: trustme.LeafCert, certificate: Path, key: Path) -> None:
    certificate.write_bytes(issued.cert_chain_pems[0].bytes())
    # Kafka and Cassandra read only PKCS #8.
    private = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    key.write_bytes(private.private_bytes(*form))
