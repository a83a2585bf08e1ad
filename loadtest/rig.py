"""What the benchmarks of the mesh share: its processes, and waiting for it."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import yaml

from roadmesh.config import Config
from roadmesh.config.rpc import Server
from roadmesh.domain.errors import UnavailableError
from stack import Stack
from stack.scratch import fresh_domain, fresh_name
from stack.service import Service
from stack.stack import start

FUSED = ("ingest,query,control", "decode,detect,track,recognize,index")
SPLIT = ("ingest", "decode", "detect", "track", "recognize", "index", "query", "control")
_BEGAN_S = time.monotonic()


@dataclass(frozen=True)
class Mesh:
    config: Config
    services: list[Service]

    def running(self, service: str) -> Service:
        return next(one for one in self.services if service in one.services)

    def server(self, service: str) -> Server:
        return Server(address=self.running(service).address, timeout_s=30)


@contextmanager
def open_mesh(
    stack: Stack, placement: Sequence[str], settings: dict[str, Any], program: Sequence[str] = ()
) -> Iterator[Mesh]:
    """A process for each part of `placement`, with a domain and a keyspace of their own."""
    with fresh_domain(stack.kafka) as kafka:
        settings = settings | {
            "kafka": stack.kafka.settings() | {"domain": kafka.domain} | settings.get("kafka", {}),
            "cassandra": stack.cassandra.settings() | {"keyspace": fresh_name()},
            "health": {"alerts": False},  # Every alert must be one that the traffic called for.
        }
        (folder := stack.folder / kafka.domain).mkdir()
        (path := folder / "roadmesh.yaml").write_text(yaml.safe_dump(settings))
        mesh = Mesh(Config.load(path), [Service(folder, names, path, program=program) for names in placement])
        _share_video(mesh, folder / "kept")
        try:
            start(mesh.services)
            yield mesh
        finally:
            for service in mesh.services:
                service.kill()


def _share_video(mesh: Mesh, kept: Path) -> None:
    """As a shared volume would. With a `storage` section, the crops would move out of Cassandra too."""
    kept.mkdir()
    for service in mesh.services:
        (service.folder / "data").mkdir(mode=0o700, parents=True)
        (service.folder / "data" / kept.name).symlink_to(kept)


@contextmanager
def own_stack() -> Iterator[Stack]:
    with TemporaryDirectory() as folder, Stack(Path(folder)) as stack:
        try:
            yield stack
        except Exception:
            keep_logs(stack)
            raise


def keep_logs(stack: Stack) -> None:
    kept = Path(mkdtemp(prefix="roadmesh-logs-"))
    for log in stack.folder.rglob("output.log"):
        shutil.copy(log, kept / f"{'-'.join(log.parent.relative_to(stack.folder).parts)}.log")
    note(f"the logs are in {kept}")


def wait_for(holds: Callable[[], object], limit_s: float, every_s: float = 0.25) -> bool:
    """A service that is unavailable is asked again."""
    deadline = time.monotonic() + limit_s
    while time.monotonic() < deadline:
        with suppress(UnavailableError):
            if holds():
                return True
        time.sleep(every_s)
    return False


def require(what: str, holds: Callable[[], object], limit_s: float = 120, every_s: float = 0.25) -> None:
    if not wait_for(holds, limit_s, every_s):
        raise TimeoutError(f"waited {limit_s:g} s for {what}")


def note(text: str) -> None:
    print(f"{time.monotonic() - _BEGAN_S:4.0f} s  {text}", file=sys.stderr, flush=True)
