"""One `roadmesh serve` process, started and stopped as a component is."""

import sys
from collections.abc import Sequence
from pathlib import Path

from stack.component import HOST, Component


class Service(Component):
    def __init__(
        self, folder: Path, services: str, config: Path, replica: int = 1, program: Sequence[str] = ()
    ) -> None:
        """`services` is the argument of `serve`. `program` is given to Python in place of `-m roadmesh`."""
        self.name = services if replica == 1 else f"{services}-{replica}"
        super().__init__(folder)
        self.services = services.split(",")
        self._config, self._program = config.absolute(), program or ("-m", "roadmesh")

    @property
    def metrics_address(self) -> str:
        return f"{HOST}:{self.port('metrics')}"

    def replica(self, number: int) -> "Service":
        return Service(self.folder.parent, ",".join(self.services), self._config, number, self._program)

    def command(self) -> list[str | Path]:
        serve = ["serve", ",".join(self.services), "--config", str(self._config)]
        addresses = ["--listen", self.address, "--metrics", self.metrics_address]
        return [sys.executable, *self._program, *serve, *addresses, "--data", "data"]
