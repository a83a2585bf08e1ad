"""Gives a command its service: a running mesh's, or the same code on the configured store."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar, cast

from roadmesh.cli.output import say
from roadmesh.config import Config

if TYPE_CHECKING:
    import grpc

    from roadmesh.store import Store

_Stub = TypeVar("_Stub")


@contextmanager
def connected(
    config: Config,
    stub: Callable[["grpc.Channel"], _Stub],
    servicer: Callable[["Store", Config], object],
    purpose: str = "",
    create: bool = False,
) -> Iterator[_Stub]:
    """Without `create`, a store that has not been made is left so, and reads as empty."""
    from roadmesh import rpc
    from roadmesh.rpc.local import LocalStub, act_as_local_user
    from roadmesh.store import open_store

    if config.server:
        with rpc.channel(config.server, purpose) as channel, rpc.translated(config.server.address):
            yield stub(channel)
        return
    with open_store(config, create) as store:
        if not (config.cassandra or store.exists):
            say(f"{config.data} holds no store yet. Run `roadmesh process` or `import`, or check --data.")
        act_as_local_user(purpose)
        yield cast(_Stub, LocalStub(servicer(store, config)))
