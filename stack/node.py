"""Stands in for a Kubernetes node: it turns a release's pod templates into containers on this machine.

Only what a cluster supplies is changed. Each pod has a loopback address of its own in place of 0.0.0.0, so
its ports stay as they are, and each volume is a folder whose path replaces that of its mount.
"""

import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from stack.kubernetes import ROOT, Manifest
from stack.pod import Container

_WORKLOADS = ("Deployment", "StatefulSet")


class Node:
    """It runs one replica of each workload. Leaving a `with` block kills all that it has made."""

    def __init__(
        self,
        folder: Path,
        manifests: Sequence[Manifest],
        secrets: Mapping[str, Mapping[str, str]],
        outside: Mapping[str, str],
    ) -> None:
        """`secrets` are by name and key. `outside` replaces addresses, and paths in the image."""
        self._folder, self._manifests, self._secrets, self._outside = folder, manifests, secrets, outside
        self._network = (
            f"127.{random.SystemRandom().randrange(1, 255)}.{random.SystemRandom().randrange(255)}"
        )
        self._made: list[Container] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for container in self._made:
            container.kill()

    def of_kind(self, *kinds: str) -> list[Manifest]:
        return [manifest for manifest in self._manifests if manifest["kind"] in kinds]

    def named(self, kind: str, name: str) -> Manifest:
        return {manifest["metadata"]["name"]: manifest for manifest in self.of_kind(kind)}[name]

    def workloads(self) -> dict[str, Manifest]:
        return {_component(manifest): manifest for manifest in self.of_kind(*_WORKLOADS)}

    def jobs(self) -> dict[str, Manifest]:
        return {_component(manifest): manifest for manifest in self.of_kind("Job")}

    def containers(self, owner: Manifest) -> list[Container]:
        """Of a new pod, with its init containers first. None is launched yet."""
        pod, name = owner["spec"]["template"]["spec"], _component(owner)
        ip, folder = f"{self._network}.{len(self._made) + 1}", self._folder / name
        specs = (*pod.get("initContainers", ()), *pod["containers"])
        self._made += (made := [self._container(owner, spec, ip, folder) for spec in specs])
        return made

    def behind(self, service: Manifest, port: str, pods: Mapping[str, Container]) -> dict[str, str]:
        """The addresses that a Service's port leads to, by workload."""
        (target,) = (one["targetPort"] for one in service["spec"]["ports"] if one["name"] == port)
        return {
            name: pods[name].address(target)
            for name, workload in self.workloads().items()
            if service["spec"]["selector"].items()
            <= workload["spec"]["template"]["metadata"]["labels"].items()
        }

    def scraped(self, pods: Mapping[str, Container]) -> Iterator[tuple[str, dict[str, str]]]:
        """The targets that the Prometheus operator would make of the ServiceMonitors, with their labels."""
        for monitor in self.of_kind("ServiceMonitor"):
            (endpoint,) = monitor["spec"]["endpoints"]
            for service in self.of_kind("Service"):
                has_port = any(port["name"] == endpoint["port"] for port in service["spec"]["ports"])
                if has_port and _selects(monitor["spec"]["selector"], service["metadata"]["labels"]):
                    for name, address in self.behind(service, endpoint["port"], pods).items():
                        yield address, _target_labels(self.workloads()[name], endpoint["relabelings"])

    def _container(self, owner: Manifest, spec: Manifest, ip: str, pod: Path) -> Container:
        volumes = {volume["name"]: volume for volume in owner["spec"]["template"]["spec"]["volumes"]}
        volumes |= {claim["metadata"]["name"]: {} for claim in owner["spec"].get("volumeClaimTemplates", ())}
        mounts, writable = spec["volumeMounts"], []
        folders = {}
        for mount in mounts:
            claim = volumes[mount["name"]].get("persistentVolumeClaim")
            folders[mount["name"]] = self._folder / claim["claimName"] if claim else pod / mount["name"]
        changes = {**self._outside, "0.0.0.0": ip}
        changes |= {mount["mountPath"]: str(folders[mount["name"]]) for mount in mounts}
        for mount in mounts:
            (folder := folders[mount["name"]]).mkdir(parents=True, exist_ok=True)
            for name, text in (files := self._files(volumes[mount["name"]])).items():
                (folder / name).write_text(_changed(text, changes))
            writable += [] if files or mount.get("readOnly") else [folder]
        entrypoint, variables = _image()
        variables |= {"TMPDIR": "/tmp"} | {one["name"]: self._value(one) for one in spec.get("env", ())}
        command = [_changed(word, changes) for word in (*spec.get("command", entrypoint), *spec["args"])]
        environment = {name: _changed(value, changes) for name, value in variables.items()}
        (own := pod / f"{spec['name']}-container").mkdir(exist_ok=True)
        return Container(pod.name, ip, spec, command, environment, own, writable)

    def _files(self, volume: Manifest) -> Mapping[str, str]:
        if source := volume.get("configMap"):
            files = self.named("ConfigMap", source["name"])["data"]
        elif source := volume.get("secret"):
            files = self._secrets[source["secretName"]]
        else:
            return {}
        return {item["path"]: files[item["key"]] for item in source.get("items", ())} or dict(files)

    def _value(self, variable: Manifest) -> str:
        if "value" in variable:
            return str(variable["value"])
        reference = variable["valueFrom"]["secretKeyRef"]
        return self._secrets[reference["name"]][reference["key"]]


def _image() -> tuple[list[str], dict[str, str]]:
    """The entry point and the variables that the Dockerfile gives every image."""
    base = (ROOT / "Dockerfile").read_text().split("\nFROM ")[1]
    (entrypoint,) = re.findall(r"^ENTRYPOINT (.*)", base, re.MULTILINE)
    pairs = (pair for line in re.findall(r"^ENV (.*)", base, re.MULTILINE) for pair in line.split())
    return json.loads(entrypoint), dict(pair.split("=") for pair in pairs if not pair.startswith("PATH="))


def _changed(text: str, changes: Mapping[str, str]) -> str:
    """Whole addresses, and paths from their start."""
    choices = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    return re.sub(rf"(?<![\w./-])({choices})(?![\w.-])", lambda found: changes[found[0]], text)


def _component(owner: Manifest) -> str:
    return str(owner["spec"]["template"]["metadata"]["labels"]["app.kubernetes.io/component"])


def _selects(selector: Manifest, labels: Mapping[str, str]) -> bool:
    return selector["matchLabels"].items() <= labels.items() and all(
        (labels.get(rule["key"]) in rule["values"]) == {"In": True, "NotIn": False}[rule["operator"]]
        for rule in selector.get("matchExpressions", ())
    )


def _target_labels(workload: Manifest, relabelings: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """Each rule sets a label to a constant, or copies one of the pod's."""
    own = workload["spec"]["template"]["metadata"]["labels"]
    found = {"__meta_kubernetes_pod_label_" + re.sub(r"\W", "_", name): own[name] for name in own}
    labels = {"namespace": "roadmesh", "pod": f"{workload['metadata']['name']}-0"}
    for rule in relabelings:
        labels[rule["targetLabel"]] = rule.get("replacement") or found[rule["sourceLabels"][0]]
    return labels
