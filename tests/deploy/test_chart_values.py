"""Wrong and contradictory values."""

import re

import pytest
import yaml

from stack.install import StackError
from stack.kubernetes import CHART, helm, template

# Helm reports all of the schema's faults at once, and else all of the templates'. So each run has many.
WRONG = """
image.repository: registry.example.org/roadmesh:1
image.pullPolicy: Sometimes
image.tag: 1.5
admin.password: hunter2
admin.secret: Not A Name
kafka.servers: [kafka]
kafka.password: hunter2
cassandra.servers: [db:99999]
storage.url: /mnt/crops
storage.endpoint: s3.example.org
front.replicas: -1
front.resources.limits.memory: 4GB
front.nodeSelector.gpu: true
workers.vision.services: [decode, detekt]
workers.vision.gpus: 1
workers.vision.autoscaling.min: 0
spool.sizeGi: 10Gi
triton.address: triton
gpu.tolerations: [{effect: Never}]
api.type: ExternalName
ingress.console.host: https://roadmesh.example.org
networkPolicy.cameras: [10.20.0.0]
networkPolicy.webhooks: [{}]
networkPolicy.clients: [{namespace: traefik}]
autoscaling.prometheusUrl: http://ann:hunter2@prometheus
monitoring.serviceMonitors.enabled: "yes"
replicaCount: 2
config.sample_fsp: 5
config.sample_fps: 500
config.retention_days: 0
config.device: cuda
config.kafka.domain: a.b
config.cassandra.password: hunter2
config.cassandra.consistency: ONE
config.serve.allow_unauthenticated: true
config.cameras.gate.at: [152.5, 13.4]
config.cameras.gate.masks: [[0, 0, 640, 480]]
config.console.tiles: https://tiles.example.org
config.access.camera_networks: [everywhere]
"""
CONTRADICTORY = [
    (
        "cpu",
        """
        image.repository: ""
        admin.secret: ""
        config.timezone: Europe/Berln
        config.decoder: dali
        config.detector: PekingU/rtdetr_v2_r18vd
        config.triton: {wait_s: 1}
        config.cassandra.tls_name: cassandra
        workers.more.services: [track]
        workers.front: {services: [index]}
        workers.tasks.services: [worker]
        workers.tasks.autoscaling: {min: 1, max: 2}
        workers.index.gpu: true
        workers.index.replicas: 2
        workers.ingest.autoscaling: {min: 1, max: 2}
        triton.tensorrt: true
        storage.region: eu-west-1
        kafka.username: ""
        cassandra.caSecret: ca
        ingress.tlsSecret: ""
        ingress.api.host: roadmesh.example.org
        api.tlsSecret: tls
        networkPolicy.clients: []
        networkPolicy.huggingFace: []
        autoscaling.prometheusUrl: ""
        monitoring.serviceMonitors.enabled: false
        """,
        """
        workers.index: {services: [index], autoscaling: {min: 1, max: 2}}
        workers.ingest.services: [ingest]
        """,
    ),
    (
        "split",
        """
        workers.decode.autoscaling.min: 20
        triton.address: elsewhere:8001
        triton.image: ""
        config.precision: int8
        storage.claim: shared
        storage.secret: ""
        storage.caSecret: ca
        kafka.caSecret: ca
        spool.sizeGi: 2
        api.tlsSecret: ""
        ingress.console.annotations: {}
        networkPolicy.prometheus: []
        networkPolicy.kafka: []
        networkPolicy.cassandra: []
        networkPolicy.storage: []
        networkPolicy.triton: []
        """,
        """
        storage.endpoint: http://s3.example.org
        kafka: {tls: false, servers: [kafka:9092]}
        cassandra.servers: [db:9042]
        api.type: LoadBalancer
        ingress.controller: other
        """,
    ),
    ("gpu", "workers: {vision: {services: [decode, detect]}}\ningress.enabled: false", "{}"),
    ("gpu", 'ingress.console.host: ""', 'ingress.api.host: ""'),
]


def nested(text):
    """A file of values for each line of `a.b.c: VALUE`."""
    for name, value in yaml.safe_load(text).items():
        for key in reversed(name.split(".")):
            value = {key: value}
        yield value


def refusal(*arguments):
    with pytest.raises(StackError) as raised:
        template(*arguments)
    return str(raised.value)


def test_wrong_values_are_refused_by_name():
    message = refusal("gpu", *nested(WRONG))
    for name in yaml.safe_load(WRONG):
        parent, _, key = f"/{name}".replace(".", "/").rpartition("/")
        unknown = rf"at '{parent}': additional properties .*'{key}'"
        assert re.search(rf"at '{parent}/{key}['/]|{unknown}", message), name


@pytest.mark.parametrize(("profile", "blamed", "setting"), CONTRADICTORY, ids=range(len(CONTRADICTORY)))
def test_contradictory_values_are_refused_by_name(profile, blamed, setting):
    message = refusal(profile, *nested(setting), *nested(blamed))
    for name in yaml.safe_load(blamed):
        assert re.search(rf"^{name}(:| and )", message, re.M), name


def test_a_default_that_is_needed_cannot_be_blanked():
    message = refusal("gpu", {"config": None, "kafka": {"servers": None}, "networkPolicy": {"enabled": None}})
    assert all(name in message for name in ("'config'", "'servers'", "'enabled'"))


def test_with_no_values_it_lists_what_is_needed_and_has_no_default_key():
    with pytest.raises(StackError) as raised:
        helm("template", "roadmesh", CHART)
    named = re.findall(r"^([a-z][\w.]+): ", str(raised.value), re.M)
    assert named == ["image.repository", "admin.secret", "workers", "networkPolicy.cameras"]
