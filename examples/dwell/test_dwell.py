from roadmesh_dwell import Dwell, Stay

from roadmesh.plugins import Frame, Track
from roadmesh.plugins.testing import run


def at(time_ms, *tracks):
    return {"frame": Frame(time_ms=time_ms, width=1280, height=720), "tracks": list(tracks)}


def test_only_a_long_stay_is_reported():
    frames = [
        at(0, Track(id="a", confirmed=True)),
        at(4000, Track(id="a", confirmed=True), Track(id="b", confirmed=True)),
        at(5000, Track(id="a", ended=True), Track(id="b", ended=True)),
    ]
    assert run(Dwell, frames, {"at_least_s": 3}) == [Stay(track="a", seconds=4)]
