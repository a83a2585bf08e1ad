"""A server on loopback that outlives the Python that started it."""

import json
import os
import random
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

from stack.install import StackError

HOST = "127.0.0.1"
START_S, STOP_S = 300, 30
# Below the range of outgoing connections, which could otherwise take the port of a server that is down.
_PORTS = range(12_000, 32_000)


class Component(ABC):
    """Its data, log, ports and process id are in `folder`, so any process can find it there again."""

    name: str

    def __init__(self, stack_folder: Path) -> None:
        self.folder = stack_folder.absolute() / self.name
        self.log = self.folder / "output.log"
        self.secrets = stack_folder.absolute() / "secrets"
        self._record = self.folder / "process.json"

    @abstractmethod
    def command(self) -> Sequence[str | Path]:
        """Called before each launch. Installs what is missing, and writes the configuration in `folder`."""

    def environment(self) -> Mapping[str, str]:
        """Laid over this process's own. Called after `command`."""
        return {}

    def ready(self) -> bool:
        """Polled after a launch, until it serves."""
        return listening(self.port())

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port()}"

    @property
    def running(self) -> bool:
        return self.process() is not None

    def port(self, purpose: str = "main") -> int:
        """Free when it is first asked for, and the same from then on."""
        with self._lock("ports"):
            path = self.folder / "ports.json"
            ports: dict[str, int] = json.loads(path.read_text()) if path.exists() else {}
            if purpose not in ports:
                drawn = random.SystemRandom().sample(_PORTS, 100)
                ports[purpose] = next(port for port in drawn if port not in ports.values() and _free(port))
                path.write_text(json.dumps(ports))
        return ports[purpose]

    def process(self) -> psutil.Process | None:
        """None if it has ended, even if another process now has its id."""
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            record = json.loads(self._record.read_text())
            process = psutil.Process(record["pid"])
            # The kernel counts from the time of booting, which moves a little when the clock is set.
            if abs(process.create_time() - record["created"]) < 2 and not _ended(process):
                return process
        return None

    def start(self) -> None:
        """Launches it unless it is running, and waits until it is ready."""
        self.launch()
        self.wait()

    def launch(self) -> None:
        with self._lock("launch"):
            if self.running:
                return
            command = self.command()
            with self.log.open("ab") as log:
                child = psutil.Popen(
                    list(map(str, command)),
                    cwd=self.folder,
                    env={**os.environ, **self.environment()},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            record = self._record.with_suffix(".new")
            record.write_text(json.dumps({"pid": child.pid, "created": child.create_time()}))
            record.replace(self._record)

    def wait(self) -> None:
        deadline = time.monotonic() + START_S
        while (running := self.running) and time.monotonic() < deadline:
            if self.ready():
                return
            time.sleep(0.1)
        fate = f"was not ready in {START_S} s" if running else "has ended"
        raise StackError(
            f"{self.name} {fate}; {self.log} ends:\n{self.log.read_text(errors='replace')[-3000:]}"
        )

    def stop(self) -> None:
        """SIGTERM, and SIGKILL if that is not enough."""
        if process := self.process():
            process.terminate()
            _wait_for_end(process)
            self.kill()

    def kill(self) -> None:
        """SIGKILL to it and its children, as a crash of their container."""
        if process := self.process():
            os.killpg(process.pid, signal.SIGKILL)
            _wait_for_end(process)

    def _lock(self, name: str) -> FileLock:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / f"{name}.lock")


def listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((HOST, port)) == 0


def _free(port: int) -> bool:
    with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp, suppress(OSError):
        tcp.bind((HOST, port))
        udp.bind((HOST, port))
        return True
    return False


def _ended(process: psutil.Process) -> bool:
    """A zombie with threads left still holds its ports and file locks."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


def _wait_for_end(process: psutil.Process) -> None:
    deadline = time.monotonic() + STOP_S
    while not _ended(process) and time.monotonic() < deadline:
        time.sleep(0.02)
