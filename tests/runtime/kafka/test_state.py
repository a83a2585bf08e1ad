import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.runtime.kafka import state
from roadmesh.runtime.log import Checkpoint
from roadmesh.v1.mesh_pb2 import CheckpointRecord

parts = st.sampled_from([b"", b"short", *(bytes([letter]) * 1500 for letter in b"abcd")])
snapshots = st.dictionaries(st.sampled_from(["track", "recognize"]), st.lists(parts).map(b'"'.join))


def saved(stored, checkpoint, whole=False):
    changed = stored | state.changes(stored, "monday", checkpoint, whole)
    return {key: value for key, value in changed.items() if value is not None}


@given(st.lists(st.tuples(snapshots, st.booleans())))
def test_each_checkpoint_reads_back_and_the_last_leaves_no_crop(steps):
    stored = {}
    for number, (snapshot, whole) in enumerate(steps):
        stored = saved(stored, checkpoint := Checkpoint({"dets": number}, {}, snapshot), whole)
        assert state.load(stored, "monday") == checkpoint
    assert list(saved(stored, Checkpoint(finished=True))) == ["monday"]


def test_only_the_crop_that_changed_is_written_again():
    def car_park(*crops):
        return Checkpoint(snapshots={"recognize": json.dumps([{"crop": c * 2000} for c in crops]).encode()})

    stored = saved({}, car_park(*"abc"))
    written = state.changes(stored, "monday", car_park(*"bcd"), whole=False)
    assert len(written.pop("monday")) < 200
    assert list(written.values()) == [b"d" * 2000]
    assert len(state.changes(stored, "monday", car_park(*"abc"), whole=True)) == 4


def test_checkpoint_of_a_newer_format_is_refused():
    with pytest.raises(InputError, match="newer roadmesh"):
        state.load({"monday": CheckpointRecord(format=2).SerializeToString()}, "monday")
