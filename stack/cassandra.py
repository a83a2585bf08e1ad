"""Apache Cassandra: a cluster of one node."""

from pathlib import Path
from typing import Any

import yaml

from stack.component import HOST, Component
from stack.credentials import USERNAME, certificates, password_file
from stack.install import java, maven_jars

_ARTIFACT = "org.apache.cassandra:cassandra-all:5.0.9"
# What Cassandra reaches into on Java 17.
_OPENED = {
    "java.base": "java.io java.lang java.lang.module java.lang.reflect java.math java.net java.nio java.util "
    "java.util.concurrent java.util.concurrent.atomic jdk.internal.loader jdk.internal.math "
    "jdk.internal.misc jdk.internal.module jdk.internal.ref jdk.internal.reflect jdk.internal.util.jar "
    "sun.nio.ch",
    "java.management.rmi": "com.sun.jmx.remote.internal.rmi",
    "java.rmi": "sun.rmi.registry sun.rmi.server",
    "java.sql": "java.sql",
    "jdk.management": "com.sun.management.internal",
}
_PROPERTIES = {
    "cassandra-foreground": "yes",
    "cassandra.storagedir": "data",
    "logback.configurationFile": "logback.xml",
    # Its clock otherwise wakes 500 times a second.
    "cassandra.approximate_time_precision_ms": 50,
    # There are no other nodes to wait for.
    "cassandra.skip_wait_for_gossip_to_settle": 0,
    "cassandra.ring_delay_ms": 0,
    "cassandra.superuser_setup_delay_ms": 0,
    "cassandra.shutdown_announce_in_ms": 0,
}
_LOGGING = """<configuration>
<appender name="out" class="ch.qos.logback.core.ConsoleAppender">
<encoder><pattern>%date %level %logger{0} %msg%n</pattern></encoder></appender>
<root level="WARN"><appender-ref ref="out"/></root></configuration>"""
_SETTINGS = {
    "cluster_name": "roadmesh",
    "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
    "endpoint_snitch": "SimpleSnitch",
    "num_tokens": 1,
    "listen_address": HOST,
    "rpc_address": HOST,
    # By default a write is acknowledged before it is on disk, which is safe only with other replicas.
    "commitlog_sync": "batch",
    "auto_snapshot": False,
    "concurrent_reads": 8,
    "concurrent_writes": 32,
    "file_cache_size": "32MiB",
    "networking_cache_size": "32MiB",
    # A busy laptop is slower than the servers that the defaults are meant for.
    "read_request_timeout": "20s",
    "write_request_timeout": "20s",
    "range_request_timeout": "20s",
    "request_timeout": "20s",
}
_FRUGAL = ("-Xmx", "-Xmn", "-XX:TieredStopAtLevel")
# These are two of Cassandra's own recommendations for new clusters.
_TUNED_SETTINGS = {
    "memtable": {"configurations": {"default": {"class_name": "TrieMemtable"}}},
    "memtable_allocation_type": "offheap_objects",
}


class Cassandra(Component):
    name = "cassandra"

    def settings(self) -> dict[str, Any]:
        """The `cassandra` section of a configuration."""
        return {"servers": [self.address]}

    def command(self) -> list[str | Path]:
        jars = maven_jars(_ARTIFACT)
        (self.folder / "logback.xml").write_text(_LOGGING)
        (config := self.folder / "cassandra.yaml").write_text(yaml.safe_dump(self._server_settings()))
        properties = _PROPERTIES | {"cassandra.config": config.as_uri()}
        return [
            *java(jars, 1024),
            *(f"-javaagent:{jar}" for jar in jars if jar.name.startswith("jamm-")),
            *(
                f"--add-opens={m}/{p}=ALL-UNNAMED"
                for m, packages in _OPENED.items()
                for p in packages.split()
            ),
            *(f"-D{name}={value}" for name, value in properties.items()),
            "org.apache.cassandra.service.CassandraDaemon",
        ]

    def _server_settings(self) -> dict[str, Any]:
        seeds = {
            "class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
            "parameters": [{"seeds": f"{HOST}:{self.port('storage')}"}],
        }
        ports = {"native_transport_port": self.port(), "storage_port": self.port("storage")}
        return _SETTINGS | ports | {"seed_provider": [seeds]}


class SecureCassandra(Cassandra):
    """Demands TLS and a password. Cassandra cannot do that on one port and be open on another."""

    name = "secure-cassandra"

    def settings(self) -> dict[str, Any]:
        return super().settings() | {
            "tls": {"ca": str(certificates(self.secrets).ca)},
            "username": USERNAME,
            "password": {"file": str(password_file(self.secrets))},
        }

    def ready(self) -> bool:
        return super().ready() and ((self.folder / "secured").exists() or self._replace_default_user())

    def _server_settings(self) -> dict[str, Any]:
        files = certificates(self.secrets)
        pem = {
            "class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory",
            "parameters": {
                "private_key": files.key.read_text() + files.certificate.read_text(),
                "trusted_certificates": files.ca.read_text(),
            },
        }
        return super()._server_settings() | {
            "authenticator": "PasswordAuthenticator",
            "client_encryption_options": {"enabled": True, "optional": False, "ssl_context_factory": pem},
        }

    def _replace_default_user(self) -> bool:
        import ssl

        from cassandra.auth import PlainTextAuthProvider
        from cassandra.cluster import Cluster, NoHostAvailable

        options = {"port": self.port(), "protocol_version": 5, "schema_metadata_enabled": False}
        context = ssl.create_default_context(cafile=certificates(self.secrets).ca)
        login = PlainTextAuthProvider("cassandra", "cassandra")
        with Cluster([HOST], ssl_context=context, auth_provider=login, **options) as cluster:
            try:
                session = cluster.connect()
            except NoHostAvailable:  # The default user is created just after the port opens.
                return False
            password = password_file(self.secrets).read_text()
            create = "CREATE ROLE IF NOT EXISTS %s WITH PASSWORD = %s AND SUPERUSER = true AND LOGIN = true"
            session.execute(create, (USERNAME, password))
            session.execute("ALTER ROLE cassandra WITH PASSWORD = %s", (password,))
        (self.folder / "secured").touch()
        return True


class TunedCassandra(Cassandra):
    """For long loads: slower to start, with the optimising compiler and the heap that a server would have."""

    name = "tuned-cassandra"

    def command(self) -> list[str | Path]:
        program, *rest = (part for part in super().command() if not str(part).startswith(_FRUGAL))
        return [program, "-Xms2g", "-Xmx2g", "-Xmn768m", *rest]

    def _server_settings(self) -> dict[str, Any]:
        return super()._server_settings() | _TUNED_SETTINGS
