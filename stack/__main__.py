"""Runs Kafka, Cassandra, Triton and mediamtx on loopback. The first start installs them."""

import argparse
import os
import shlex
import sys
from pathlib import Path

import yaml

from stack.install import StackError
from stack.stack import DEFAULT_FOLDER, Stack, start, stop

_HINTS = """
Their logs and data are in {folder}. Try:
  {roadmesh} serve --config {config}
  {roadmesh} process VIDEO --at LAT,LON --config {config}
  {roadmesh} sightings --config {config}
  make stack-down"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m stack", description=__doc__)
    parser.add_argument("action", choices=("up", "down", "status", "demo"))
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these components")
    parser.add_argument("--folder", type=Path, default=DEFAULT_FOLDER, help="for their data, logs and ports")
    arguments = parser.parse_intermixed_args()
    stack = Stack(arguments.folder)
    if unknown := [name for name in arguments.names if name not in stack.components]:
        parser.error(f"there is no {unknown[0]!r}; the components are {', '.join(stack.components)}")
    if arguments.action == "demo":
        from stack.demo import demo

        sys.exit(demo(stack))
    named = [stack.components[name] for name in arguments.names]
    config = stack.folder / "roadmesh.yaml"
    if arguments.action == "up":
        start(named or stack.usual)
        config.write_text(yaml.safe_dump({"data": "data"} | stack.settings(), sort_keys=False))
    elif arguments.action == "down":
        stop(named or stack.components.values())
    for component in named or stack.usual:
        print(f"{component.name:10} {component.address if component.running else 'stopped'}")
    if arguments.action == "up":
        paths = {
            "folder": stack.folder,
            "config": config,
            "roadmesh": Path(sys.executable).with_name("roadmesh"),
        }
        print(_HINTS.format(**{name: shlex.quote(os.path.relpath(path)) for name, path in paths.items()}))


try:
    main()
except (StackError, OSError) as error:
    sys.exit(f"error: {error}")
