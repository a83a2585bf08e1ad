"""One process of the mesh, from its start to its drain."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from roadmesh.config import Config
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.services import load_models, servicers, start_work
from roadmesh.rpc.server import Server


@contextmanager
def serving(config: Config, names: Sequence[str]) -> Iterator[Server]:
    """Work that is not committed when it ends is done again by the next owner."""
    with Parts(config) as parts:
        server = Server(config.serve, parts.health, names, list(servicers(parts, names)))
        load_models(parts, names)
        parts.intake.enter_context(server)
        start_work(parts, names)
        yield server
