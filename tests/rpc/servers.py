"""Real servers on loopback."""

import socket
from contextlib import contextmanager
from contextvars import Context

import grpc
import pytest

from roadmesh import rpc
from roadmesh.access.caller import role_named
from roadmesh.access.service import AccessService
from roadmesh.config import Config
from roadmesh.config import rpc as sections
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.rpc.server import Server
from roadmesh.runtime.health import Health
from roadmesh.v1.access_pb2 import CreateKeyRequest, SetUserRequest

KEY = "a-key-that-must-stay-secret"


def serving(*servicers, health=None, store=None, **settings):
    config = sections.Serve.model_validate({"listen": "127.0.0.1:0"} | settings)
    return Server(config, health or Health(), ["query"], servicers, store)


def add_user(store, name, role, password=None):
    """Gives the user's key. `role` is a name, such as "consumer", or a value of the enum."""

    def add():
        act_as_local_user()
        service = LocalStub(AccessService(store, Config()))
        value = role_named(role) if isinstance(role, str) else role
        service.SetUser(SetUserRequest(name=name, role=value, password=password, create=True))
        return service.CreateKey(CreateKeyRequest(user=name)).secret

    return Context().run(add)


def channel(server, **settings):
    return rpc.channel(sections.Server(address=server.address, **settings))


@contextmanager
def status(code, details=""):
    """The block must fail with this status."""
    with pytest.raises(grpc.RpcError) as raised:
        yield raised
    assert raised.value.code().name == code, raised.value
    assert details in raised.value.details()


@contextmanager
def closed_port():
    """An address that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
