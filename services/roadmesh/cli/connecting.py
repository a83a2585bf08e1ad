"""Gives a command its service: a running mesh's, or the same code on the configured store."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeVar, cast

import typer

from roadmesh.cli.output import say
from roadmesh.config import Config

if TYPE_CHECKING:
    import grpc

    from roadmesh.runtime.registry import Registry
    from roadmesh.store import Store
    from roadmesh.v1.access_pb2_grpc import AccessServiceStub

_Stub = TypeVar("_Stub")
_T = TypeVar("_T")


@contextmanager
def connected(
    config: Config,
    stub: Callable[["grpc.Channel"], _Stub],
    servicer: Callable[["Store", Config], object],
    purpose: str = "",
    create: bool = False,
    needs_store: bool = True,
) -> Iterator[_Stub]:
    """Without `create`, a store that has not been made is left so, and reads as empty."""
    from roadmesh import rpc
    from roadmesh.privacy.retention import sweep_if_due
    from roadmesh.rpc.local import LocalStub, act_as_local_user
    from roadmesh.store import open_store

    if config.server:
        with rpc.channel(config.server, purpose) as channel, rpc.translated(config.server.address):
            yield stub(channel)
        return
    with open_store(config, create) as store:
        if needs_store and not (config.cassandra or store.exists):
            say(f"{config.data} holds no store yet. Run `roadmesh process` or `import`, or check --data.")
        act_as_local_user(purpose)
        yield cast(_Stub, LocalStub(servicer(store, config)))
        sweep_if_due(store, config)


@contextmanager
def connected_with_registry(
    config: Config,
    stub: Callable[["grpc.Channel"], _Stub],
    servicer: Callable[["Store", "Registry", Config], object],
    purpose: str = "",
    create: bool = False,
) -> Iterator[_Stub]:
    with ExitStack() as stack:

        def local(store: "Store", _: Config) -> object:
            return servicer(store, open_registry(config, stack), config)

        yield stack.enter_context(connected(config, stub, local, purpose, create, needs_store=False))


def open_access(
    config: Config, purpose: str = "", create: bool = False, with_cameras: bool = False
) -> AbstractContextManager["AccessServiceStub"]:
    from roadmesh.access.service import AccessService
    from roadmesh.v1.access_pb2_grpc import AccessServiceStub

    if not with_cameras:
        return connected(config, AccessServiceStub, AccessService, purpose, create)

    def local(store: "Store", registry: "Registry", _: Config) -> object:
        return AccessService(store, config, registry)

    return connected_with_registry(config, AccessServiceStub, local, create=create)


def utf8(value: _T) -> _T:
    """A callback for options that go into a request, which takes no other text."""
    try:
        "".join(value if isinstance(value, str | list) else ()).encode()
    except UnicodeError:
        raise typer.BadParameter("it is not UTF-8 text") from None
    return value


def open_registry(config: Config, stack: ExitStack) -> "Registry":
    if not config.kafka:
        from roadmesh.runtime.sqlite_registry import SqliteRegistry

        return stack.enter_context(SqliteRegistry(config.data))
    from roadmesh.runtime.kafka.admin import Admin
    from roadmesh.runtime.kafka.cluster import Cluster
    from roadmesh.runtime.kafka.registry import KafkaRegistry

    admin = stack.enter_context(Admin(stack.enter_context(Cluster(config.kafka)), config.log_retention_days))
    return stack.enter_context(KafkaRegistry(admin))
