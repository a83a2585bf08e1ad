"""A rendered container as a local process, with what the kubelet would give it and ask of it."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.request import ProxyHandler, build_opener

import grpc
import psutil
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

_NAMESPACES = ("unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
# Its arguments are the writable folders, `--` and the command.
_CONFINE = """
set -e
own=$(findmnt --first-only --noheadings --output TARGET --target "$POD")
while [ "$1" != -- ]; do mount --bind "$1" "$1"; shift; done
shift
mount -o remount,bind,ro "$own"
mount -o remount,bind,ro /
cd "$POD"
unset POD
exec "$@"
"""


@cache
def can_confine() -> bool:
    """Some systems give users no namespaces. A container's root is then writable, and it is not process 1."""
    trial = [*_NAMESPACES, "mount", "-o", "remount,bind,ro", "/"]
    return subprocess.run(trial, capture_output=True).returncode == 0


@dataclass
class Container:
    """Its addresses and paths are already this machine's."""

    name: str
    ip: str
    spec: Mapping[str, Any]
    """As in the pod's template, for its ports and probes."""
    command: Sequence[str]
    environment: Mapping[str, str]
    folder: Path
    writable: Sequence[Path]

    def launch(self) -> Self:
        confine = [*_NAMESPACES, "sh", "-c", _CONFINE, "sh", *map(str, self.writable), "--"]
        program = Path(sys.executable).with_name(self.command[0])
        with (self.folder / "stdout").open("ab") as output, (self.folder / "stderr").open("ab") as errors:
            self.process = psutil.Popen(
                [*(confine if can_confine() else ()), str(program), *self.command[1:]],
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], "POD": str(self.folder), **self.environment},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
        return self

    @property
    def log(self) -> str:
        return (self.folder / "stderr").read_text()

    def address(self, port: str | int) -> str:
        numbers = {one.get("name"): one["containerPort"] for one in self.spec.get("ports", ())}
        return f"{self.ip}:{numbers[port] if isinstance(port, str) else port}"

    def passes(self, probe: str) -> bool:
        """`probe` is a field such as livenessProbe. It fails at once if the process has ended."""
        if self.process.poll() is not None:
            raise ChildProcessError(f"{self.name} has ended:\n{self.log}")
        asked = self.spec[probe]["grpc"]
        return passes(self.address(asked["port"]), asked.get("service", ""))

    def terminate(self) -> float:
        """Sends SIGTERM to its first process, and gives the time by `time.monotonic`."""
        (first,) = self.process.children() if can_confine() else [self.process]
        first.terminate()
        return time.monotonic()

    def kill(self) -> None:
        if hasattr(self, "process") and self.process.poll() is None:
            self.process.kill()
            self.process.wait()


def passes(address: str, service: str) -> bool:
    """As the kubelet asks: on a new connection, with no TLS and no key."""
    with grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        try:
            check = HealthStub(channel).Check  # type: ignore[attr-defined]
            reply = check(HealthCheckRequest(service=service), timeout=30)
        except grpc.RpcError:
            return False
    return bool(reply.status == HealthCheckResponse.SERVING)


def fetch(url: str) -> str:
    with build_opener(ProxyHandler({})).open(url, timeout=30) as page:
        return str(page.read().decode())
