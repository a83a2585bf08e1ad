"""Helm, kubectl, and a real kube-apiserver with its etcd. With no controller or kubelet, no pod runs."""

import json
import os
import ssl
import subprocess
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from stack.component import HOST, Component
from stack.credentials import certificates, password_file
from stack.install import StackError, conda_program

ROOT = Path(__file__).parents[1]
CHART = ROOT / "helm/roadmesh"
PROFILES = ("cpu", "gpu", "split")
HELM, OLDER_HELM, KUBERNETES = "4.2.0", "3.15.1", "1.34.3"

Manifest = dict[str, Any]


def helm(*arguments: str | Path, version: str = HELM) -> str:
    return _output(conda_program("kubernetes-helm", version).with_name("helm"), *arguments)


def kubectl(*arguments: str | Path, given: Sequence[Manifest] = ()) -> str:
    """`given` is its standard input."""
    program = conda_program("kubernetes-client", KUBERNETES).with_name("kubectl")
    return _output(program, *arguments, text="\n".join(map(json.dumps, given)))


@contextmanager
def values(profile: str, *overrides: Mapping[str, Any]) -> Iterator[list[str]]:
    """Helm's options for the profile, the example site, and the overrides in turn."""
    files = [CHART / f"profiles/{profile}.yaml", ROOT / "k8s/site.yaml"]
    files += ROOT.glob(f"k8s/site-{profile}.yaml")
    with TemporaryDirectory() as folder:
        for override in overrides:
            files.append(Path(folder, f"{len(files)}.json"))
            files[-1].write_text(json.dumps(override))
        yield [f"--values={file}" for file in files]


def template(profile: str, *overrides: Mapping[str, Any], version: str = HELM) -> str:
    """Of the release `roadmesh`, in the namespace `roadmesh`."""
    with values(profile, *overrides) as options:
        place = ("--namespace=roadmesh", f"--kube-version={KUBERNETES}")
        return helm("template", "roadmesh", CHART, *place, *options, version=version)


def render(profile: str, *overrides: Mapping[str, Any]) -> list[Manifest]:
    return manifests(template(profile, *overrides))


def manifests(text: str) -> list[Manifest]:
    return [manifest for manifest in yaml.load_all(text, yaml.CSafeLoader) if manifest]


class Etcd(Component):
    name = "etcd"

    def command(self) -> list[str | Path]:
        clients, peers = f"http://{self.address}", f"http://{HOST}:{self.port('peers')}"
        return [
            conda_program("etcd", "3.4.16"),
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        ]


class ApiServer(Component):
    """Give `option` to helm or kubectl, which then act as its admin."""

    name = "kube-apiserver"

    @property
    def option(self) -> str:
        return f"--kubeconfig={self.folder / 'kubeconfig'}"

    def command(self) -> list[str | Path]:
        files, token = certificates(self.secrets), password_file(self.secrets).read_text()
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        cluster = {"server": f"https://{self.address}", "certificate-authority": str(files.ca)}
        kubeconfig = {
            "clusters": [{"name": "stack", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "stack", "context": {"cluster": "stack", "user": "admin"}}],
            "current-context": "stack",
        }
        (self.folder / "kubeconfig").touch(0o600)
        (self.folder / "kubeconfig").write_text(json.dumps(kubeconfig))
        return [
            conda_program("kubernetes-server", KUBERNETES).with_name("kube-apiserver"),
            f"--etcd-servers=http://{Etcd(self.folder.parent).address}",
            f"--bind-address={HOST}",
            f"--advertise-address={HOST}",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port()}",
            f"--tls-cert-file={files.certificate}",
            f"--tls-private-key-file={files.key}",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            f"--service-account-issuer=https://{self.address}",
            f"--service-account-key-file={files.certificate}",
            f"--service-account-signing-key-file={files.key}",
            "--service-cluster-ip-range=10.96.0.0/16",
        ]

    def ready(self) -> bool:
        context = ssl.create_default_context(cafile=certificates(self.secrets).ca)
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        try:
            direct.open(f"https://{self.address}/readyz", timeout=5).close()
        except OSError:
            return False
        return True


@contextmanager
def control_plane(folder: Path) -> Iterator[ApiServer]:
    etcd, server = Etcd(folder), ApiServer(folder)
    try:
        etcd.start()
        server.start()
        yield server
    finally:
        server.kill()
        etcd.kill()


def _output(*command: str | Path, text: str = "") -> str:
    """A warning is a failure: the server gives no more for an unknown field or an unsafe template."""
    with TemporaryDirectory() as cache:  # Or each server's port would leave a folder in ~/.kube.
        environment = os.environ | {"KUBECACHEDIR": cache}
        result = subprocess.run(command, input=text, env=environment, capture_output=True, text=True)
    if result.returncode or "warning" in result.stderr.lower():
        raise StackError(result.stderr)
    return result.stdout
