"""The demo's town through separate services, on Kafka, Cassandra and Triton."""

import os
import subprocess
import sys

import yaml

from roadmesh.config import BACKGROUND_DETECTOR
from roadmesh.demo import town
from stack.service import Service
from stack.stack import Stack, start, stop

_PLACEMENT = ("ingest,watch,query,control", "decode", "detect", "track", "recognize", "index")
_NAME = "demo"


def demo(stack: Stack) -> int:
    """Returns the exit status. Its made-up sightings have a domain and a keyspace of their own."""
    start([stack.kafka, stack.cassandra, stack.triton])
    settings = stack.settings()
    settings["kafka"]["domain"] = settings["cassandra"]["keyspace"] = _NAME
    settings["cameras"] = {
        c.name: {"detector": BACKGROUND_DETECTOR} for c in town.CAMERAS if c.kind == "drone"
    }
    folder = stack.folder / _NAME
    config = folder / "roadmesh.yaml"
    services = [Service(folder, names, config) for names in _PLACEMENT]
    server = {"server": {"address": services[0].address}}
    config.write_text(yaml.safe_dump(settings | server))
    try:
        start(services)
        for service in services:
            print(f"{service.name:21} {service.address}", file=sys.stderr)
        options = ["--config", os.path.relpath(config), "--out", os.path.relpath(folder / "town")]
        return subprocess.run([sys.executable, "-m", "roadmesh", "demo", *options]).returncode
    finally:
        stop(services)
        # The searches that the demo suggests then go straight to Cassandra.
        config.write_text(yaml.safe_dump(settings))
