from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.boxes import Detection
from roadmesh.runtime.state import State


class Kept(State):
    data: bytes
    number: float
    detection: Detection


@given(st.binary(), st.floats())
def test_snapshot_gives_back_any_bytes_and_any_float(data, number):
    kept = Kept(data=data, number=number, detection=Detection("car", number, (0.0, 0.0, 1.0, 1.0)))
    assert repr(Kept.load(kept.dump())) == repr(kept)
