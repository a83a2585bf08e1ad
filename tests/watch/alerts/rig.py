"""Alerts, a server of them, and a receiver of webhooks, all on loopback."""

import json
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from roadmesh import rpc
from roadmesh.config import Config
from roadmesh.config.rpc import Server
from roadmesh.domain.times import now_ms
from roadmesh.runtime.health import Health
from roadmesh.store import open_store
from roadmesh.v1.alerts_pb2 import Alert, AlertObject, Audience
from roadmesh.v1.alerts_pb2_grpc import AlertServiceStub
from roadmesh.watch.alerts.followers import Followers
from roadmesh.watch.alerts.raiser import Raiser
from roadmesh.watch.alerts.service import AlertService
from tests.rpc.servers import add_user, serving

USERS = {"ann": "admin", "bob": "consumer", "eve": "consumer"}


def alert(id, plate="AB 123", **fields):
    usual = {"kind": Alert.KIND_QUERY, "name": "red", "summary": f"Alert {id}.", "camera": "gate"}
    usual |= {"time_ms": now_ms(), "audience": Audience(everyone=True)}
    usual["objects"] = [AlertObject(id="7", plate=plate, label="car", sighting=f"seen-{id}")]
    return Alert(id=str(id), **usual | fields)


def read_on(log, position=0):
    return list(log.oldest_first(position))


def ids(alerts):
    return [one.id for one in alerts]


class Desk:
    """AlertService on a store of its own. `desk.bob` is bob's stub."""

    def __init__(self, folder, **settings):
        self.config = Config.model_validate({"data": folder} | settings)
        self.address, self.health = "127.0.0.1:0", Health()

    def __enter__(self):
        self._stack, self._serving = ExitStack(), ExitStack()
        self.store = self._stack.enter_context(open_store(self.config))
        self._stack.enter_context(self._serving)
        self.keys = {name: add_user(self.store, name, role) for name, role in USERS.items()}
        self.add = Raiser(self.store, self.config).add
        self.start()
        for name in USERS:
            setattr(self, name, self.stub(name))
        return self

    def __exit__(self, *_):
        self._stack.close()

    def start(self):
        closing = threading.Event()
        server = serving(
            AlertService(self.store, self.config, closing), store=self.store, listen=self.address
        )
        self.address = self._serving.enter_context(server).address
        self._serving.callback(closing.set)

    def stop(self):
        self._serving.close()

    def stub(self, user, purpose=""):
        channel = rpc.channel(Server(address=self.address, api_key=self.keys[user], timeout_s=60), purpose)
        return AlertServiceStub(self._stack.enter_context(channel))

    def followers(self):
        return Followers(self.store, self.config, self.health)


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes
    time_ms: int

    @property
    def message(self):
        return json.loads(self.body)


class Receiver:
    """Answers with each of `answers` and then with `usual`: a status, or a function of the handler."""

    def __init__(self, *answers, usual=204, tls=None):
        self.posts, self.answers, self.usual = [], list(answers), usual
        self.ended = threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                answer = receiver.answers.pop(0) if receiver.answers else receiver.usual
                receiver.posts.append(Post(self.path, dict(self.headers), body, now_ms()))
                with suppress(OSError):
                    (answer if callable(answer) else answering(answer))(self)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.place = f"127.0.0.1:{self._server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.place}/hook/t0ken"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ended.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def ids(self):
        return [post.message["data"].get("id") for post in self.posts]


def answering(status, **headers):
    def answer(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()

    return answer
