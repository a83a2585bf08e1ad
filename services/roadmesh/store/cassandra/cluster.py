"""The way to the servers: connecting when needed, and naming what went wrong."""

import logging
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cassandra.cluster as driver
from cassandra import ConsistencyLevel, DriverException, UnresolvableContactPoints
from cassandra.auth import PlainTextAuthProvider
from cassandra.connection import ConnectionException
from cassandra.io.libevreactor import LibevConnection
from cassandra.policies import DCAwareRoundRobinPolicy, ExponentialReconnectionPolicy, TokenAwarePolicy
from cassandra.protocol import ErrorMessage
from cassandra.query import tuple_factory

from roadmesh.config.cassandra import Cassandra
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.store.cassandra import schema
from roadmesh.store.cassandra.session import Session

_CONNECT_S, _REQUEST_S = 5, 15
_FAULTS = (driver.NoHostAvailable, DriverException, ErrorMessage, ConnectionException, OSError)

# It logs every failed attempt, with a traceback. Failures reach the log once, as UnavailableError.
logging.getLogger("cassandra").setLevel(logging.CRITICAL)


class _Connection(LibevConnection):  # type: ignore[misc]
    # The driver fails requests while a socket's buffer is full, as a few crops make it. Ours are bounded
    # in number, so they may queue.
    _socket_writable = property(lambda self: True, lambda self, writable: None)


class Cluster:
    """Any thread may call it."""

    def __init__(self, config: Cassandra, create: bool) -> None:
        self.name = f"Cassandra at {','.join(config.servers)}/{config.keyspace}"
        local = config.consistency == "LOCAL_QUORUM"
        self.serial = ConsistencyLevel.LOCAL_SERIAL if local else ConsistencyLevel.SERIAL
        self._config = config
        self._create = create
        self._security = _security(config)
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._failed_at, self._failure = float("-inf"), ""

    @contextmanager
    def session(self) -> Iterator[Session]:
        session = self._ready()
        try:
            yield session
        except UnicodeEncodeError:
            raise InputError("a sighting or search holds text that is not valid Unicode") from None
        except _FAULTS as error:
            # With no node left, start again from the configured names: the nodes may have new addresses.
            if isinstance(error, driver.NoHostAvailable):
                with self._lock:
                    if self._session is session:
                        self._disconnect()
            raise UnavailableError(self._message(error)) from None

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self.session() as session:
            if not session.exists:
                raise UnavailableError(f"{self.name}: has not been made, and is open for reading")
            yield session

    def unchecked(self) -> Any:
        """A new session of the driver's, whatever the keyspace holds. The caller shuts its cluster down."""
        with self.translated():
            return self._connect().driver

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            raise UnavailableError(self._message(error)) from error

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _ready(self) -> Session:
        asked_at = time.monotonic()
        with self._lock:
            # Threads that waited through a failed attempt share it, rather than each wait out its own.
            if self._failed_at > asked_at:
                raise UnavailableError(self._failure)
            try:
                self._session = self._session or self._connect()
                self._session.exists = self._session.exists or self._has_tables(self._session.driver)
            except _FAULTS as error:
                self._disconnect()
                self._failed_at, self._failure = time.monotonic(), self._message(error)
                raise UnavailableError(self._failure) from None
            return self._session

    def _connect(self) -> Session:
        config = self._config
        profile = driver.ExecutionProfile(
            load_balancing_policy=TokenAwarePolicy(DCAwareRoundRobinPolicy(config.datacenter or "")),
            consistency_level=ConsistencyLevel.name_to_value[config.consistency],
            serial_consistency_level=self.serial,
            request_timeout=_REQUEST_S,
            row_factory=tuple_factory,
        )
        addresses = (server.rpartition(":") for server in config.servers)
        servers = [(host.strip("[]"), int(port)) for host, _, port in addresses]
        cluster = driver.Cluster(
            servers,
            port=servers[0][1],
            protocol_version=4,  # Version 5 adds checksums, which the driver works out slowly.
            connection_class=_Connection,
            execution_profiles={driver.EXEC_PROFILE_DEFAULT: profile},
            reconnection_policy=ExponentialReconnectionPolicy(0.5, 4, max_attempts=None),
            connect_timeout=_CONNECT_S,
            control_connection_timeout=_REQUEST_S,
            **self._security,
        )
        try:
            return Session(cluster.connect(wait_for_all_pools=True), config.keyspace)
        except BaseException:
            cluster.shutdown()
            raise

    def _has_tables(self, session: Any) -> bool:
        found, latest = schema.stored_format(session, self._config), schema.latest_format()
        formats = f"format {found}, and this one uses {latest}"
        if found > latest:
            raise UnavailableError(f"{self.name}: written by a newer roadmesh ({formats}); upgrade roadmesh")
        if found < latest and self._create:
            schema.migrate(session, self._config, found)
        elif 0 < found < latest:
            raise UnavailableError(
                f"{self.name}: written by an older roadmesh ({formats}); `roadmesh migrate` upgrades it"
            )
        return self._create or found == latest

    def _disconnect(self) -> None:
        if self._session:
            self._session.driver.cluster.shutdown()
        self._session = None

    def _message(self, error: Exception) -> str:
        if isinstance(error, UnresolvableContactPoints):
            return f"{self.name} cannot be reached: no such host"
        if not isinstance(error, driver.NoHostAvailable):
            return f"{self.name}: {error}"
        if not (error.errors and isinstance(error.errors, dict)):
            where = f" in datacenter {self._config.datacenter!r}" if self._config.datacenter else ""
            return f"{self.name} cannot be reached: no node{where} answers at the address that it advertises"
        causes = "; ".join(sorted({str(cause) or repr(cause) for cause in error.errors.values()}))
        if not self._config.tls and any(isinstance(c, ConnectionResetError) for c in error.errors.values()):
            causes += "; if it demands TLS, set cassandra.tls"
        return f"{self.name} cannot be reached: {causes}"


def _security(config: Cassandra) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if config.tls:
        try:
            options["ssl_context"] = context = ssl.create_default_context(cafile=config.tls.ca)
            if config.tls.certificate:
                context.load_cert_chain(config.tls.certificate, config.tls.key)
        except ssl.SSLError as error:
            raise InputError(
                f"cassandra.tls: its files are not PEM certificates and a key ({error})"
            ) from None
        if config.tls_name:
            options["ssl_options"] = {"server_hostname": config.tls_name}
    if config.password:
        options["auth_provider"] = PlainTextAuthProvider(config.username, config.password.get_secret_value())
    return options
