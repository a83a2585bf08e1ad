"""The tables, as the steps that make them."""

from typing import Any

from cassandra import InvalidRequest

from roadmesh.config.cassandra import Cassandra

MIGRATIONS = [
    [
        """CREATE TABLE IF NOT EXISTS {keyspace}.by_id (
            id text, written_us bigint, version text, crop blob STATIC, PRIMARY KEY (id, written_us))""",
        """CREATE TABLE IF NOT EXISTS {keyspace}.by_cell (
            cell int, bucket bigint, shard bigint, geohash bigint, time_ms bigint, id text,
            facts blob, traits text, sighting text,
            PRIMARY KEY ((cell, bucket, shard), geohash, time_ms, id))""",
        """CREATE TABLE IF NOT EXISTS {keyspace}.by_plate (
            plate text, era bigint, shard bigint, time_ms bigint, id text, sighting text,
            PRIMARY KEY ((plate, era, shard), time_ms, id))""",
        """CREATE TABLE IF NOT EXISTS {keyspace}.plates (
            plate text, expires_s bigint, era bigint, shard bigint, home_shard bigint, home bigint,
            PRIMARY KEY (plate, expires_s, era, shard)) WITH CLUSTERING ORDER BY (expires_s DESC)""",
        """CREATE TABLE IF NOT EXISTS {keyspace}.rotations (
            shard bigint, code blob, home bigint, plate text, PRIMARY KEY (shard, code, home))""",
        """CREATE TABLE IF NOT EXISTS {keyspace}.by_recording (
            recording text, run bigint, shard bigint, id text, PRIMARY KEY ((recording, run, shard), id))""",
        """CREATE TABLE IF NOT EXISTS {keyspace}.directories (
            name text, item bigint, shard bigint, reach bigint, expires_s bigint,
            PRIMARY KEY (name, item, shard, reach, expires_s))""",
        "CREATE TABLE IF NOT EXISTS {keyspace}.runs (recording text PRIMARY KEY, run text)",
        """CREATE TABLE IF NOT EXISTS {keyspace}.shelves (
            shelf text, key text, value blob, swaps blob, PRIMARY KEY (shelf, key))""",
    ],
]
"""Step n makes format n. Only append. Each statement must be harmless when repeated, so there is no lock."""

_FORMATS = "CREATE TABLE IF NOT EXISTS {keyspace}.formats (format int PRIMARY KEY)"
_USUAL_REPLICAS = 3
_CHANGE_S = 60


def latest_format() -> int:
    return len(MIGRATIONS)


def stored_format(session: Any, config: Cassandra) -> int:
    """0 where the keyspace is absent, or its first step is unfinished."""
    # Not by system_schema, which lists a table that another process is making before it can be read.
    try:
        rows = session.execute(f'SELECT format FROM "{config.keyspace}".formats')
    except InvalidRequest:
        return 0
    return max((number for (number,) in rows), default=0)


def migrate(session: Any, config: Cassandra, found: int) -> None:
    keyspace, nodes = f'"{config.keyspace}"', session.get_pool_state()
    # One table made on two nodes at once gets two ids, so every process sends its changes to the same node.
    node = min(nodes, key=lambda host: host.host_id, default=None)

    def change(cql: str) -> None:
        session.execute(cql, host=node, timeout=_CHANGE_S)

    # A role may own a keyspace that was made for it, and have no right to make one.
    if config.keyspace not in session.cluster.metadata.keyspaces:
        copies = config.replication or min(_USUAL_REPLICAS, len(session.hosts))
        replication = {"class": "NetworkTopologyStrategy", "replication_factor": copies}
        change(f"CREATE KEYSPACE IF NOT EXISTS {keyspace} WITH replication = {replication}")
    change(_FORMATS.format(keyspace=keyspace))
    for number, step in enumerate(MIGRATIONS[found:], found + 1):
        for cql in step:
            change(cql.format(keyspace=keyspace))
        session.execute(f"INSERT INTO {keyspace}.formats (format) VALUES (%s)", [number])
