"""The console's web server."""

import logging
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address

import uvicorn

from roadmesh.config import Config
from roadmesh.config.console import DEFAULT_LISTEN, Console
from roadmesh.console.app import web_app
from roadmesh.console.services import Services
from roadmesh.console.site import OPEN_ONLY_HERE, Site
from roadmesh.domain.errors import InputError, UnavailableError

_DRAIN_S = 2

logger = logging.getLogger(__name__)


@contextmanager
def serving_console(config: Config, listener: socket.socket, services: Services) -> Iterator[str]:
    """Gives its URL. NiceGUI's state is global, so a process serves it once."""
    host, port = listener.getsockname()[:2]
    site = Site(config, services, on_loopback=ip_address(host).is_loopback)
    if not site.on_loopback:
        if services.is_open():
            raise InputError(f"console.listen: {OPEN_ONLY_HERE}")
        if not (config.console.tls or site.is_secure):
            logger.warning("Passwords and plates cross the network unencrypted; set console.tls")
    tls = config.console.tls
    settings = uvicorn.Config(
        web_app(site),
        # The address of a search holds its plate.
        access_log=False,
        log_config=None,
        log_level="error",
        server_header=False,
        proxy_headers=False,
        loop="asyncio",
        timeout_graceful_shutdown=_DRAIN_S,
        ssl_certfile=tls.certificate if tls else None,
        ssl_keyfile=tls.key if tls else None,
        ssl_keyfile_password=" ",  # Or OpenSSL would ask at the terminal.
        ssl_ca_certs=str(tls.ca) if tls and tls.ca else None,
        ssl_cert_reqs=ssl.CERT_REQUIRED if tls and tls.ca else ssl.CERT_NONE,
    )
    try:
        settings.load()
    except ssl.SSLError:
        raise InputError("console.tls: give PEM certificates, and the unencrypted key of its own") from None
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), name="console", daemon=True)
    thread.start()
    try:
        while not server.started:
            thread.join(0.01)
            if not thread.is_alive():
                raise UnavailableError("the console did not start; the lines above say why")
        shown = "127.0.0.1" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
        yield f"{'https' if tls else 'http'}://{shown}:{port}"
    finally:
        server.should_exit = True
        thread.join(2 * _DRAIN_S)


def listening(settings: Console) -> socket.socket:
    if settings.listen:
        return _bound(settings.listen)
    with suppress(InputError):
        return _bound(DEFAULT_LISTEN)
    logger.warning("%s is in use, so the console takes a free port; choose with --console", DEFAULT_LISTEN)
    return _bound("127.0.0.1:0")


def _bound(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    try:
        found = socket.getaddrinfo(host.strip("[]"), int(port), type=socket.SOCK_STREAM)
        family, *_, where = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        return socket.create_server(where, family=family)
    except (OSError, UnicodeError):
        raise InputError(
            f"the console cannot listen on {address}: the port is in use or reserved, or the address is not "
            "this machine's. Pick another with --console or console.listen"
        ) from None
