"""A profile of the chart, installed on this machine as an operator would install it on a cluster."""

import json
import secrets
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import yaml

from roadmesh.config import DEFAULT_DETECTOR
from roadmesh.inference.cache import prepared_detector
from stack.component import HOST, listening
from stack.kubernetes import render
from stack.node import Node
from stack.pod import fetch
from stack.triton import Triton
from tests.support import eventually

START_S = 300


class Release(ExitStack):
    """Kafka takes TLS and a password, as the chart has it. Cassandra is given a password, and needs none."""

    def __init__(self, folder, profile, kafka, cassandra, config=None, cameras="", bucket=None):
        super().__init__()
        self.folder = folder
        self.key, self.pods, self._triton = secrets.token_hex(24), {}, Triton(folder / "stack")
        self._passwords = [self.key, kafka.password.get_secret_value(), secrets.token_hex(8)]
        own = {
            "kafka": {"domain": kafka.domain, "replication": 1},
            "cassandra": {"keyspace": cassandra.keyspace, "replication": 1},
        }
        values = {
            "config": own | (config or {}),
            "cameras": {"secret": "cameras" if cameras else ""},
            "kafka": {"username": kafka.username},
        }
        given = {
            "roadmesh-admin": {"api-key": self.key},
            "roadmesh-kafka-cluster-ca-cert": {"ca.crt": kafka.tls.ca.read_text()},
            "roadmesh-kafka-user": {"password": self._passwords[1]},
            "roadmesh-cassandra-superuser": {"username": "roadmesh", "password": self._passwords[2]},
            "cameras": {"cameras.csv": cameras},
        }
        outside = {
            "roadmesh-kafka-kafka-bootstrap:9093": kafka.servers[0],
            "roadmesh-cassandra-dc1-service:9042": cassandra.servers[0],
            "roadmesh-triton:8001": self._triton.address,
            "/models": str(prepared_detector(DEFAULT_DETECTOR).folder.parent),
        }
        if bucket:
            values["storage"] = {"url": bucket.url}
            outside["https://s3.example.org"] = bucket.endpoint
            self._passwords.append(bucket.secret_key.get_secret_value())
            access_key = bucket.access_key.get_secret_value()
            given["roadmesh-storage"] = {"access-key": access_key, "secret-key": self._passwords[-1]}
        manifests = render(profile, values)
        self.node = self.enter_context(Node(folder, manifests, given, outside))
        self.callback(self._triton.kill)
        self._finished = []

    def install(self):
        """All at once, as Helm does. The cameras' job is a hook, which it does not hold back for pods."""
        jobs = [self.launch(job) for job in self.node.jobs().values()]
        for name, workload in self.node.workloads().items():
            if name != "triton":
                self.pods[name] = self.launch(workload)
        for job in jobs:
            self._complete(job)
        if triton := self.node.workloads().get("triton"):
            self._start_triton(triton)
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            for pod in self.pods.values():
                eventually(lambda: pod.passes(probe), START_S)  # noqa: B023

    def launch(self, owner):
        return self._initialised(owner).launch()

    def address(self, service, port):
        (address,) = self.node.behind(self.node.named("Service", service), port, self.pods).values()
        return address

    def targets(self):
        metrics = f"{HOST}:{self._triton.port('metrics')}"
        triton = SimpleNamespace(address={"metrics": metrics}.get)
        return dict(self.node.scraped(self.pods | {"triton": triton}))

    def rules(self, path):
        (rendered,) = self.node.of_kind("PrometheusRule")
        path.write_text(yaml.safe_dump(rendered["spec"]))
        return path

    def uninstall(self):
        """Each pod must end by itself, in what its preStop leaves of its grace period."""
        began = {name: pod.terminate() for name, pod in self.pods.items()}
        for name, pod in self.pods.items():
            grace_s = self.node.workloads()[name]["spec"]["template"]["spec"]["terminationGracePeriodSeconds"]
            end = began[name] + grace_s - pod.spec["lifecycle"]["preStop"]["sleep"]["seconds"]
            assert pod.process.wait(max(end - time.monotonic(), 0)) == 0, pod.log
            assert "Not all tasks have ended" not in pod.log

    def check_logs(self):
        for container in (*self._finished, *self.pods.values()):
            for line in container.log.splitlines():
                assert line.startswith("{"), f"{container.name} logged a line that is not JSON: {line}"
                assert json.loads(line)["level"].lower() != "error", line
                assert not any(secret in line for secret in (*self._passwords, "Read-only file system")), line

    def _initialised(self, owner):
        *first, main = self.node.containers(owner)
        for container in first:
            self._complete(container.launch())
        return main

    def _complete(self, container):
        assert container.process.wait(START_S) == 0, container.log
        self._finished.append(container)

    def _start_triton(self, workload):
        """NVIDIA's image is not here, so the stack's server is given its options, models and probes."""
        container, triton = self._initialised(workload), self._triton
        options = container.command[container.command.index("tritonserver") + 1 :]
        (repository,) = (option for option in options if option.startswith("--model-repository="))
        triton.repository = Path(repository.partition("=")[2])
        http = ["--allow-http=true", f"--http-address={HOST}", f"--http-port={triton.port('http')}"]
        triton.options = [*(option for option in options if option != repository), *http]
        triton.start()
        eventually(lambda: listening(triton.port("http")))
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            fetch(f"http://{HOST}:{triton.port('http')}{container.spec[probe]['httpGet']['path']}")
