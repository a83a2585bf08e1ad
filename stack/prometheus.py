"""Prometheus and promtool, unpacked from the system's own package archive."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import yaml

from stack.component import Component
from stack.install import StackError, installed, run, tool


class Prometheus(Component):
    """Set `targets` and `rules` before it is started. It scrapes and evaluates every second."""

    name = "prometheus"
    targets: Mapping[str, Mapping[str, str]] = {}
    """The labels of each HOST:PORT. `job` is `roadmesh` unless it is among them."""
    rules: Sequence[Path] = ()

    def command(self) -> list[str | Path]:
        groups = [{"targets": [target], "labels": dict(labels)} for target, labels in self.targets.items()]
        settings = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "scrape_configs": [{"job_name": "roadmesh", "static_configs": groups}],
            "rule_files": [str(path.absolute()) for path in self.rules],
        }
        (self.folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
        files = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        return [program("prometheus"), *files, f"--web.listen-address={self.address}"]

    def ready(self) -> bool:
        try:
            self.query("up")
        except (URLError, StackError):
            return False
        return True

    def query(self, expression: str) -> list[tuple[dict[str, str], float]]:
        """The labels and present value of each series. A value may be NaN."""
        result = self.api("query", query=expression)["result"]
        return [(series["metric"], float(series["value"][1])) for series in result]

    def api(self, path: str, **parameters: str) -> Any:
        """The `data` of an answer under /api/v1."""
        url = f"http://{self.address}/api/v1/{path}?{urlencode(parameters)}"
        try:
            with build_opener(ProxyHandler({})).open(url, timeout=30) as answer:
                return json.load(answer)["data"]
        except HTTPError as error:
            raise StackError(f"Prometheus refused {path} {parameters}: {error.read().decode()}") from None


def program(name: str) -> Path:
    """`prometheus` or `promtool`."""

    # conda-forge's package has no promtool, and installing Debian's would start a system service.
    def fill(folder: Path) -> None:
        (folder / "lists/partial").mkdir(parents=True)
        apt = [
            tool("apt-get"),
            "-qq",
            "-o",
            f"Dir::State::Lists={folder}/lists",
            "-o",
            f"Dir::Cache={folder}",
        ]
        run(*apt, "update")
        # From Debian 13 on, promtool is a package of its own.
        run(*apt, "download", "?name(^prometheus$)|?name(^promtool$)", cwd=folder)
        for package in folder.glob("*.deb"):
            run(tool("dpkg-deb"), "--extract", package, folder)

    return installed("prometheus", fill) / "usr/bin" / name
