"""`roadmesh migrate`, on the real components."""

from roadmesh.config import Config
from roadmesh.mesh.migrating import migrate
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.store import open_store
from tests.rpc.servers import closed_port
from tests.support import refusal, rows


def test_it_makes_the_keyspace_and_topics_and_can_be_repeated(site, kafka, cassandra):
    site.configure(kafka=kafka, cassandra=cassandra)
    made = [(row["kind"], row["name"]) for row in rows("migrate", "--config", site.config)]
    config = Config.load(site.config)
    with open_store(config, create=False) as store, Cluster(kafka) as cluster, Admin(cluster, 7) as admin:
        assert store.exists
        assert set(made) == {("keyspace", cassandra.keyspace), *(("topic", name) for name in admin.topics())}
        assert len(made) == 5
    assert list(migrate(config, wait_s=0)) == made


def test_it_retries_for_as_long_as_it_is_told_and_then_names_the_cause(site):
    with closed_port() as nowhere:
        site.configure(kafka={"servers": nowhere})
        retrying, failure = refusal("migrate", "--config", site.config, "--wait", 1).splitlines()
    assert retrying.endswith("retrying")
    assert failure.startswith(f"error: Kafka at {nowhere}")
