"""Every service on one real server, and a connection for each of its users."""

import io
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module

from google.protobuf.message_factory import GetMessageClass
from PIL import Image

from roadmesh.config import Config
from roadmesh.config.rpc import Server as Remote
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.services import servicers, start_work
from roadmesh.rpc import channel, headers
from roadmesh.rpc.server import Server
from tests.rpc.servers import add_user

SERVICES = ["ingest", "detect", "recognize", "index", "watch", "reid", "query", "control"]
PROTOS = [
    *("access", "alerts", "control", "detect", "feedback", "index", "ingest", "monitor", "pipelines"),
    *("privacy", "query", "recognize", "reid", "road", "status", "tasks", "video", "watch", "watchlists"),
]
METHODS = {
    method.name: method
    for proto in PROTOS
    for service in import_module(f"roadmesh.v1.{proto}_pb2").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
USERS = {"ann": "admin", "dev": "developer", "bob": "consumer", "eve": "consumer"}
HERE = {"lat": 51.5, "lon": -0.12}
PASSWORD = "correct horse"


class Site:
    """`site.bob.Count(area=...)` calls as bob. A stream of answers comes as a list."""

    def __init__(self, folder, users=USERS, services=SERVICES, works=False, **settings):
        serve = {"listen": "127.0.0.1:0", "drain_s": 0.1} | settings.pop("serve", {})
        self.config = Config.model_validate(
            {"data": folder, "detector": "background", "serve": serve} | settings
        )
        self._users, self._services, self._works = users, services, works

    def __enter__(self):
        with ExitStack() as stack:
            self.parts = parts = stack.enter_context(Parts(self.config))
            self.store = parts.site
            self.keys = {name: add_user(self.store, name, role) for name, role in self._users.items()}
            offered = list(servicers(parts, self._services))
            server = Server(self.config.serve, parts.health, self._services, offered, self.store)
            self.address = parts.intake.enter_context(server).address
            if self._works:
                start_work(parts, self._services)
            self.channel = stack.enter_context(channel(Remote(address=self.address)))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def __getattr__(self, user):
        return self.with_key(self.__dict__["keys"][user])

    def with_key(self, key, purpose=""):
        return Connection(self.channel, headers(key, purpose))

    @contextmanager
    def outage(self):
        """Every read and write of the shelves fails."""
        with closing(sqlite3.connect(self.config.data / "site.sqlite", isolation_level=None)) as db:
            db.execute("ALTER TABLE shelves RENAME TO away")
            try:
                yield
            finally:
                db.execute("ALTER TABLE away RENAME TO shelves")


class Connection:
    def __init__(self, channel, metadata):
        self._channel, self._metadata = channel, metadata

    def __getattr__(self, name):
        method = METHODS[name]

        def call(*requests, **fields):
            answers = self.open(name, requests or [fields])
            return list(answers) if method.server_streaming else next(answers)

        return call

    def open(self, name, requests):
        method = METHODS[name]
        call = self._channel.stream_stream(
            f"/{method.containing_service.full_name}/{name}",
            lambda fields: GetMessageClass(method.input_type)(**fields).SerializeToString(),
            GetMessageClass(method.output_type).FromString,
        )
        return call(iter(requests), metadata=self._metadata)


def jpeg():
    Image.new("RGB", (32, 32)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def segment(recording, time_ms=1_000_000):
    packet = {"data": jpeg(), "time_us": time_ms * 1000, "key_frame": True}
    return {
        "codec": "mjpeg",
        "time_ms": time_ms,
        "packets": [packet],
        "origin": {"recording": recording, "name": "a.mp4"},
    }


def header(camera, *recordings, **fields):
    return {"header": {"camera": camera, "content": "c", "recordings": recordings, "position": HERE} | fields}


def row(plate="AB 123", camera="", **fields):
    return {"plate": plate, "camera": camera, "time_ms": 1_000_000, **HERE} | fields


def plates(answers):
    return sorted(one.plate for answer in answers for one in answer.sightings)


def entries(connection):
    """Oldest first, without the reading itself."""
    return [entry for page in connection.ReadAudit() for entry in page.entries][:0:-1]
