"""Reuse of the built-in pipeline's topics on Kafka, into results on Cassandra."""

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from roadmesh.embedded.stages import vision_stages
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.directory import Place
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.runtime.log import Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.topics import DETECTIONS, SEGMENTS
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.pipelines.graph.bench import READ, TRACKED, work


def test_what_the_mesh_computed_is_reused_until_its_beginning_expires(new_bench, kafka, keyspace):
    bench = new_bench(kafka=kafka, cassandra=keyspace.section, count_only=True)
    source, stages = bench.source.inner, vision_stages(bench.config, bench.models, "gate")
    run = Run.of("gate", source.stream, {SEGMENTS: source.lineage}, stages)
    with Cluster(kafka) as cluster, Admin(cluster, 1) as admin, KafkaRegistry(admin) as registry:
        place = Place.of(
            registry.change(lambda cameras: cameras.update(gate=CameraRecord(id="gate")))["gate"]
        )
        with KafkaLog(admin, place) as log:
            outputs = [topic for stage in stages for topic in stage.outputs if not topic.bulky]
            log.announce(run, [stage.name for stage in stages], outputs)
            run_groups(log, run, [Group("decode", stages, source)])
        calls = bench.detector.calls
        (reused,) = bench.run(READ)
        assert (set(work(reused).values()), bench.detector.calls) == ({"logged"}, calls)
        assert len(bench.rows(reused, "recognize")) == 2
        tracks = bench.values(reused, "track")

        bench.results.remove(reused.stream, reused.nodes["detect"].lineage)
        beginning = {TopicPartition(log.name_of(DETECTIONS), place.partition): RecordsToDelete(5)}
        admin.ask(lambda client, _: client.delete_records(beginning))
    (computed,) = bench.run(TRACKED)
    assert (work(computed)["track"], bench.detector.calls) == ("computed", 2 * calls)
    assert bench.values(computed, "track") == tracks
