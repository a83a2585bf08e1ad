"""Checkpoints as values of a compacted topic. Long strings, such as crops, are held by reference.

A car park's state is mostly crops, which seldom change, and it is saved twice a second.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from roadmesh.domain.errors import InputError
from roadmesh.runtime.log import Checkpoint
from roadmesh.v1.mesh_pb2 import CheckpointRecord

FORMAT_VERSION = 1
_LONG_BYTES = 1024
_QUOTE = b'"'


def load(stored: Mapping[str, bytes], key: str) -> Checkpoint | None:
    if key not in stored:
        return None
    record = CheckpointRecord.FromString(stored[key])
    if record.format > FORMAT_VERSION:
        raise InputError(f"a checkpoint was written by a newer roadmesh (format {record.format}); upgrade")
    parts = {stage: snapshot.split(_QUOTE) for stage, snapshot in record.snapshots.items()}
    for reference in record.references:
        parts[reference.stage][reference.index] = stored[_slot_key(key, reference.slot)]
    snapshots = {stage: _QUOTE.join(own) for stage, own in parts.items()}
    return Checkpoint(
        dict(record.offsets), dict(record.replay), snapshots, record.finished, dict(record.formats)
    )


def changes(
    stored: Mapping[str, bytes], key: str, checkpoint: Checkpoint, whole: bool
) -> dict[str, bytes | None]:
    """What to write, by key, where None deletes. With `whole`, unchanged strings are written again."""
    before = CheckpointRecord.FromString(stored.get(key, b""))
    held = {stored[_slot_key(key, reference.slot)]: reference.slot for reference in before.references}
    parts = {stage: snapshot.split(_QUOTE) for stage, snapshot in checkpoint.snapshots.items()}
    long = dict.fromkeys(part for own in parts.values() for part in own if len(part) >= _LONG_BYTES)
    slots = {part: held[part] for part in long if part in held}
    # Slots are used again, since a key for every new string would fill the topic with tombstones.
    taken = set(slots.values())
    free = (slot for slot in count() if slot not in taken)
    slots |= {part: next(free) for part in long if part not in held}

    short = {
        stage: _QUOTE.join(b"" if part in slots else part for part in own) for stage, own in parts.items()
    }
    record = CheckpointRecord(format=FORMAT_VERSION, **vars(replace(checkpoint, snapshots=short)))
    for stage, own in parts.items():
        for index, part in enumerate(own):
            if part in slots:
                record.references.add(stage=stage, index=index, slot=slots[part])
    written: dict[str, bytes | None] = {_slot_key(key, slot): None for slot in held.values()}
    for part, slot in slots.items():
        if whole or part not in held:
            written[_slot_key(key, slot)] = part
        else:
            del written[_slot_key(key, slot)]
    return written | {key: record.SerializeToString()}


def _slot_key(key: str, slot: int) -> str:
    return f"{key}/{slot}"
