"""A group of stages' hold on one place: the right to write there, and its checkpoints."""

from collections.abc import Sequence
from contextlib import ExitStack

from roadmesh.domain.errors import InputError
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.table import Table
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.log import Checkpoint
from roadmesh.v1.mesh_pb2 import CheckpointRecord

FORMAT_VERSION = 1


class Owner:
    """It fences the last owner before it reads the checkpoints, so that they can no longer change."""

    def __init__(self, admin: Admin, name: str, topic: str, partition: int) -> None:
        self._topic, self._partition = topic, partition
        with ExitStack() as stack:
            self.writer = stack.enter_context(Writer(admin.cluster, name))
            with Table(admin, topic, partition) as table:
                table.catch_up()
            self._saved = table.values
            self.close = stack.pop_all().close

    def checkpoint(self, key: str) -> Checkpoint | None:
        if key not in self._saved:
            return None
        saved = CheckpointRecord.FromString(self._saved[key])
        if saved.format > FORMAT_VERSION:
            raise InputError(
                f"{self._topic} was written by a newer roadmesh (format {saved.format}); upgrade"
            )
        offsets, replay = dict(saved.offsets), dict(saved.replay)
        return Checkpoint(offsets, replay, dict(saved.snapshots), saved.finished, dict(saved.formats))

    def commit(self, key: str, checkpoint: Checkpoint, messages: Sequence[Message]) -> None:
        value = CheckpointRecord(format=FORMAT_VERSION, **vars(checkpoint)).SerializeToString()
        self.writer.commit([*messages, Message(self._topic, self._partition, key, value)])
        self._saved[key] = value
