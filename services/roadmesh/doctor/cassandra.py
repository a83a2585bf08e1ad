"""Cassandra: the way to each node, the keyspace's replication and format, and the nodes' clocks."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from cassandra import AuthenticationFailed

from roadmesh.config.cassandra import Cassandra
from roadmesh.doctor import clocks, network
from roadmesh.doctor.checks import Check, Finding, failure, ok, some, warning
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.store.cassandra import schema
from roadmesh.store.cassandra.cluster import Cluster

_USUAL_COPIES = 3
_MIGRATE = "Run `roadmesh migrate` with this configuration."
_ADVERTISED = "Correct cassandra.datacenter, or set broadcast_rpc_address to one that clients can reach."


def check(config: Cassandra) -> Check:
    mend = "See that the nodes are healthy (`nodetool status`), and that this role may read the keyspace."
    return Check("cassandra", lambda: _examine(config), mend)


def _examine(config: Cassandra) -> Iterator[Finding]:
    blocked = network.obstacles(config.servers, "cassandra", config.tls, config.tls_name)
    answering = [server for server in config.servers if server not in blocked]
    for server, (found, mend) in blocked.items():
        yield (warning if answering else failure)("connection", f"{server}: {found}", mend)
    if not answering:
        return
    cluster = Cluster(config.model_copy(update={"servers": answering}), create=False)
    try:
        session = cluster.unchecked()
    except UnavailableError as error:
        yield _refused(error, answering[0], config)
        return
    with session.cluster, cluster.translated():
        hosts = session.cluster.metadata.all_hosts()
        reached = list(session.get_pool_state())
        local = [host for host in hosts if host.datacenter in {one.datacenter for one in reached}]
        if down := [str(host.endpoint) for host in local if host not in reached]:
            mend = "Start them, or set their broadcast_rpc_address to one that clients can reach."
            yield warning("connection", f"these nodes do not answer: {some(down)}", mend)
        else:
            yield ok("connection", f"{counted(len(local), 'node')} in {local[0].datacenter}")
        yield _replication(session, config, local, reached)
        readings = [clocks.compared(str(host.endpoint), partial(_time_ms, session, host)) for host in reached]
        yield from [one for one in readings if one.status != "ok"] or [ok("clock", "all agree with this one")]
        yield _format(session, config)


def _refused(error: UnavailableError, server: str, config: Cassandra) -> Finding:
    causes = getattr(error.__cause__, "errors", None)
    if not (causes and isinstance(causes, dict)):
        return failure("connection", str(error), _ADVERTISED)
    if any(isinstance(cause, AuthenticationFailed) for cause in causes.values()):
        found = "it refuses the user name or password" if config.password else "it demands a password"
        return failure("connection", f"{server}: {found}", "Set cassandra.username and cassandra.password.")
    if not config.tls and (tls := network.demands_tls(server, "cassandra")):
        return failure("connection", f"{server}: {tls.found}", tls.mend)
    return failure("connection", str(error), "See that this is a node's native port, usually 9042.")


def _replication(session: Any, config: Cassandra, local: list[Any], reached: list[Any]) -> Finding:
    centre, name = local[0].datacenter, config.keyspace
    wanted = config.replication or min(_USUAL_COPIES, len(local))
    query = "SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = %s"
    row = session.execute(query, [name]).one()
    # Transient replication is written as 3/1.
    copies = int(row[0].get(centre, row[0].get("replication_factor", "0")).split("/")[0]) if row else wanted
    alter = (
        f"ALTER KEYSPACE {name} WITH replication = {{'class': 'NetworkTopologyStrategy', "
        f"'{centre}': {min(wanted, len(local))}}}, and then run `nodetool repair --full`."
    )
    if max(copies, wanted) > len(local):
        found = f"{max(copies, wanted)} replicas are asked for, with only {counted(len(local), 'node')}"
        return failure("replication", found, "Add nodes, or lower cassandra.replication and the keyspace's.")
    if copies < wanted:
        found = f"{name} has {counted(copies, 'replica')} in {centre}, and {wanted} are wanted"
        return (warning if copies else failure)("replication", found, alter)
    spare = 0 if config.consistency == "ALL" else (copies - 1) // 2
    if (down := len(local) - len(reached)) > spare:
        found = f"with {counted(down, 'node')} down, some rows have too few replicas for {config.consistency}"
        return failure("replication", found, "Bring the nodes back.")
    return ok("replication", f"{counted(copies, 'replica')} in {centre}")


def _format(session: Any, config: Cassandra) -> Finding:
    name, found, latest = config.keyspace, schema.stored_format(session, config), schema.latest_format()
    formats = f"{name} has format {found}, and this roadmesh uses {latest}"
    if not found:
        return warning("schema", f"{name} has no tables yet", f"{_MIGRATE} Or correct cassandra.keyspace.")
    if found > latest:
        return failure("schema", f"it is newer: {formats}", "Upgrade roadmesh, or restore a backup.")
    if found < latest:
        return failure("schema", f"it is older: {formats}", _MIGRATE)
    query = "SELECT table_name FROM system_schema.tables WHERE keyspace_name = %s"
    made = re.findall(r"CREATE TABLE IF NOT EXISTS \{keyspace\}\.(\w+)", str(schema.MIGRATIONS))
    if missing := set(made) - {table for (table,) in session.execute(query, [name])}:
        mend = f"Restore a backup. To go on without those rows, TRUNCATE {name}.formats and migrate again."
        return failure("schema", f"{name} has lost the tables {some(missing)}", mend)
    return ok("schema", f"{name} has format {found}")


def _time_ms(session: Any, host: Any) -> int:
    return int(session.execute("SELECT toUnixTimestamp(now()) FROM system.local", host=host).one()[0])
