import json
import signal
import subprocess

import pytest
import yaml

from tests.support import COMMAND


class Site:
    """A configuration, and the `roadmesh serve` processes that run with it."""

    def __init__(self, folder):
        self.folder, self.config, self.processes = folder, folder / "site.yaml", []

    def configure(self, **sections):
        values = {
            key: value.model_dump(exclude_defaults=True) if hasattr(value, "model_dump") else value
            for key, value in sections.items()
        }
        self.config.write_text(yaml.safe_dump({"detector": "background", "data": "data"} | values))

    def serve(self, *placement):
        """Starts a process for each list of services, and gives their addresses."""
        begun = len(self.processes)
        for services in placement:
            command = [*COMMAND, "serve", *([services] if services else []), "--config", self.config]
            with (self.folder / "serve.log").open("a") as log:
                options = ["--listen", "127.0.0.1:0", "--json"]
                self.processes.append(
                    subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=log)
                )
        lines = [process.stdout.readline() for process in self.processes[begun:]]
        assert all(lines), self.log
        return [json.loads(line)["address"] for line in lines]

    def stop(self, how=signal.SIGTERM):
        for process in self.processes:
            process.send_signal(how)
        stopped, self.processes = self.processes, []
        for process in stopped:
            process.communicate(timeout=60)
        return [process.returncode for process in stopped]

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()


@pytest.fixture
def site(tmp_path):
    yield (site := Site(tmp_path))
    site.stop(signal.SIGKILL)
