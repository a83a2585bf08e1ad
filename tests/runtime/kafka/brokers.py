"""A camera group on the real broker, with the toy stages' topics too."""

from contextlib import contextmanager

from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.directory import Place
from roadmesh.runtime.kafka.log import KafkaLog
from tests.runtime.toys import NUMBERS, PAIRS, SUMS

PLACE = Place("town", 0)


@contextmanager
def open_admin(section, partitions=1):
    section = section.model_copy(update={"cameras_per_group": partitions, "cameras_per_consumer": 1})
    with Cluster(section) as cluster, Admin(cluster, retention_days=1) as admin:
        admin.create(
            {topic.name(admin.domain, PLACE.group): {} for topic in (NUMBERS, SUMS, PAIRS)}, partitions
        )
        admin.create_group(PLACE.group)
        yield admin


def open_log(admin, place=PLACE):
    return KafkaLog(admin, place)
