"""The registry of cameras as a compacted topic."""

import logging
import random
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

from google.protobuf.message import DecodeError

from roadmesh.domain.cameras import check_group
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.table import Table
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.placement import changes, edited, groups, place_of, present
from roadmesh.runtime.registry import Cameras, Edit
from roadmesh.v1.mesh_pb2 import CameraRecord, StreamRecord

_FOLLOW_S = 0.2
_ATTEMPTS = 20

logger = logging.getLogger(__name__)


class _FencedError(UnavailableError):
    """A commit failed, most likely because another replica has begun a change."""


class KafkaRegistry:
    """A change opens the registry's one Writer and then reads, so it commits only if no other came between.

    Topics cannot be made or deleted in a transaction. So a place is stored before its group's topics are
    made, and forgotten after they are deleted, and any change finishes what a crash left undone.
    """

    def __init__(self, admin: Admin) -> None:
        self._admin = admin
        self._topic = admin.cameras_topic
        self._table: Table | None = None
        self._stored: Cameras = {}
        self._known: Cameras | None = None
        self._unreadable: set[str] = set()
        self._failure = ""
        self._reading, self._changing = threading.Lock(), threading.Lock()
        self._tried, self._stop = threading.Event(), threading.Event()
        self._follower = threading.Thread(target=self._follow, name="cameras", daemon=True)
        self._follower.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._follower.join()
        self._close_table()

    def cameras(self) -> Cameras:
        self._tried.wait()
        if self._known is None:
            raise UnavailableError(self._failure)
        return self._known

    def change(self, edit: Edit) -> Cameras:
        with self._changing:
            cameras = self._persist(edit)
            if groups(self._stored) - groups(present(self._stored)):
                try:
                    self._persist(lambda _: None)
                except UnavailableError as error:
                    logger.warning("an empty group's topics are left until the next change: %s", error)
            return cameras

    def unfinished(self, group: str) -> set[str]:
        topic, waiting = self._admin.streams_topic(group), set()
        for partition in range(self._admin.topics().get(topic, 0)):
            with Table(self._admin, topic, partition) as table:
                table.catch_up()
            streams = {}
            for key, value in table.values.items():
                with suppress(DecodeError):
                    streams[key] = StreamRecord.FromString(value)
            for key, begun in streams.items():
                stream, _, stage = key.rpartition("/")
                # A site need not run watch, so only a stream that it has begun waits for it.
                is_open = stage in ("index", "watch") and begun.state == StreamRecord.STATE_OPEN
                if is_open or (stage == "ingest" and f"{stream}/index" not in streams):
                    waiting.add(begun.camera)
        return waiting

    def _persist(self, edit: Edit) -> Cameras:
        for attempt in range(_ATTEMPTS):
            try:
                with Writer(self._admin.cluster, "cameras") as writer:
                    return self._apply(edit, writer)
            except _FencedError as error:
                failure = error
                time.sleep(random.uniform(0, min(0.1 * 2**attempt, 3)))
        raise UnavailableError(f"the cameras could not be changed in {_ATTEMPTS} attempts: {failure}")

    def _apply(self, edit: Edit, writer: Writer) -> Cameras:
        admin, config = self._admin, self._admin.cluster.config
        stored, topics = self._read(catch_up=True), admin.topics()
        wanted = edited(
            stored,
            edit,
            config.cameras_per_group,
            lambda group: topics.get(admin.streams_topic(group)) or config.partitions,
        )
        # The commit that follows fails if another replica took up such a group meanwhile. The next attempt
        # then makes its topics again.
        for group in groups(stored) - groups(wanted):
            admin.delete_group(group)
        cameras = present(wanted)
        if missing := {group for group in groups(cameras) if not admin.is_whole(group, topics)}:
            new = cameras.keys() - present(stored).keys()
            places = {name: place_of(cameras[name]) for name in new if cameras[name].group in missing}
            self._commit(writer, changes({}, places))
            for group in sorted(missing):
                admin.create_group(group)
            # A group that a crash left half made has its own partition count.
            return self._apply(edit, writer)
        self._commit(writer, changes(stored, wanted))
        self._read(catch_up=True)
        return cameras

    def _commit(self, writer: Writer, values: Mapping[str, bytes | None]) -> None:
        try:
            if values:
                writer.commit([Message(self._topic, 0, name, value) for name, value in values.items()])
        except UnavailableError as error:
            raise _FencedError(str(error)) from error

    def _follow(self) -> None:
        wait_s = 0.0
        while not self._stop.wait(wait_s):
            try:
                self._read(catch_up=False)
                wait_s = _FOLLOW_S
            except UnavailableError as error:
                self._failure, wait_s = str(error), 1
            finally:
                self._tried.set()

    def _read(self, catch_up: bool) -> Cameras:
        with self._reading:
            try:
                is_new = self._table is None
                if self._table is None:
                    self._admin.create_own(self._topic)
                    self._table = Table(self._admin, self._topic)
                changed = self._table.catch_up() if catch_up or is_new else self._table.follow(0)
            except UnavailableError:
                self._close_table()
                raise
            if changed or is_new:
                found = ((key, self._parse(key, value)) for key, value in self._table.values.items())
                self._stored = {key: camera for key, camera in found if camera is not None}
                self._known = present(self._stored)
            return self._stored

    def _parse(self, key: str, value: bytes) -> CameraRecord | None:
        if (camera := _camera(key, value)) is not None:
            return camera
        if key not in self._unreadable:
            self._unreadable.add(key)
            logger.warning("%s: the record with the key %r is not a camera, and is ignored", self._topic, key)
        return None

    def _close_table(self) -> None:
        if self._table is not None:
            self._table.close()
            self._table = None


def stored_cameras(admin: Admin) -> Cameras:
    """Reads them once, and makes no topic."""
    if admin.cameras_topic not in admin.topics():
        return {}
    with Table(admin, admin.cameras_topic) as table:
        table.catch_up()
    found = ((key, _camera(key, value)) for key, value in table.values.items())
    return present({key: camera for key, camera in found if camera is not None})


def _camera(key: str, value: bytes) -> CameraRecord | None:
    with suppress(DecodeError, InputError):
        camera = CameraRecord.FromString(value)
        if camera.id == key and check_group(camera.group):
            return camera
    return None
