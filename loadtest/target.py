"""The mesh that a load is aimed at: the one that `--server` names, or else one of its own on loopback."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from loadtest.rig import note, open_mesh, own_stack
from roadmesh.client import Client
from roadmesh.config.rpc import Server
from roadmesh.config.section import faults
from roadmesh.domain.errors import InputError
from roadmesh.rpc.channels import KEY_VARIABLE
from stack.stack import start

PURPOSE = "load test"
LONGEST_S = 3600
_CALL_S = 60
_FILES = {"ca": "the authority to trust", "certificate": "a client certificate", "key": "that one's key"}


@dataclass(frozen=True)
class Target:
    server: Server
    is_own: bool = False

    def client(self) -> Client:
        tls, address = self.server.tls, self.server.address
        files = tls.model_dump(include=set(_FILES)) if tls else {}
        return Client(address, tls=tls is not None, **files, timeout_s=_CALL_S, purpose=PURPOSE)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="smaller defaults")
    parser.add_argument(
        "--server",
        metavar="HOST:PORT",
        help=f"your mesh, with its key in {KEY_VARIABLE}; by default one is started on loopback",
    )
    parser.add_argument("--tls", action="store_true", help="which each of the three files below implies")
    for name, meaning in _FILES.items():
        parser.add_argument(f"--{name}", type=Path, metavar="FILE.pem", help=meaning)


def between(least: float, most: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    """An option's type."""

    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"should be from {least:,} to {most:,}")
        return value

    return number


@contextmanager
def aimed(
    options: argparse.Namespace, placement: Sequence[str], settings: dict[str, Any]
) -> Iterator[Target]:
    """`placement` and `settings` are for a mesh of its own, whose first process is called."""
    files = {name: getattr(options, name) for name in _FILES}
    tls = files if options.tls or any(files.values()) else None
    if options.server is not None:
        try:
            server = Server.model_validate({"address": options.server, "tls": tls, "timeout_s": _CALL_S})
        except ValidationError as error:
            raise InputError(faults(error, lambda name: f"--server, {name}: ")) from None
        yield Target(server)
        return
    if tls:
        raise InputError("--tls, --ca, --certificate and --key are for --server")
    os.environ.pop(KEY_VARIABLE, None)  # It is another mesh's.
    with own_stack() as stack:
        note("starting Kafka, Cassandra and the services")
        start([stack.kafka, stack.cassandra])
        with open_mesh(stack, placement, settings) as mesh:
            yield Target(Server(address=mesh.services[0].address, timeout_s=_CALL_S), is_own=True)


def percentiles(name: str, values: Sequence[float], *levels: int) -> dict[str, float]:
    """`name` has `{}` for the level. With no values there are none."""
    return {name.format(f"p{n}"): float(np.percentile(values, n)) for n in levels if values}
