"""The console's web server."""

from collections.abc import Iterator
from contextlib import contextmanager

from roadmesh.config import Config


@contextmanager
def serving_console(config: Config, own_address: str) -> Iterator[str]:
    """Gives its URL. It calls `config.server`, or else this process's own gRPC server."""
    yield f"http://{config.console.listen}"
