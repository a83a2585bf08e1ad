"""What a plug-in is given, and what becomes of its output."""

import numpy as np
import pytest

from roadmesh.config.plugins import Plugins
from roadmesh.plugins import Box, Frame, Object, Track
from roadmesh.plugins.hosting import ParameterError, find, values_topic
from roadmesh.runtime.topics import (
    END_OF_STREAM,
    FRAME_INFO,
    FRAMES,
    HEARTBEAT,
    OBJECTS,
    TRACKS,
    Record,
    Topic,
)
from roadmesh.v1 import records_pb2 as pb
from tests.plugins.feeding import ANALYSED, GAP, UNCHANGED, cars, fed, values, worker_of
from tests.plugins.installing import faulty_plugins  # noqa: F401

pytestmark = pytest.mark.usefixtures("faulty_plugins", "assorted_plugins")


def picture(time_ms, pixels=None, status=ANALYSED):
    return [Record(FRAMES, str(time_ms), FRAMES.end_of_frame(time_ms, status).value, pixels)]


def boxes(records):
    rects = ((r.key, r.value.bounding_box) for r in records if r.marker is None)
    return [(key, box.x, box.y, box.width, box.height) for key, box in rects]


def test_one_plugin_reads_another_and_its_state_survives_a_restart():
    counter = worker_of("count")
    counts = fed(counter, cars(1, 0.9, 0.8), cars(2, status=GAP), cars(3, 0.7))
    assert [r.marker.status for r in counts if r.marker] == [ANALYSED, GAP, ANALYSED]
    assert (values(counts), counts[0].value.type) == ([{"objects": 2}, {"objects": 1}], "faulty.Count")
    first, second = (worker_of("total", inputs={"counts": counts[0].topic}) for _ in range(2))
    assert values(fed(first, counts[:3])) == [{"total": 2}]
    second.stage.restore(first.snapshot())
    assert second.snapshot() == first.snapshot(), "a checkpoint before the first frame must keep the state"
    assert values(fed(second, counts[3:])) == [{"total": 3}]


def test_detections_from_pictures_are_carried_over_unchanged_frames_but_not_gaps():
    wide, tall = np.zeros((720, 1280, 3), np.uint8), np.zeros((90, 200, 3), np.uint8)[:, ::2]
    wide[100:150, 1200:1270] = tall[5:10, 20:30] = 255
    worker, resumed = worker_of("bright"), worker_of("bright")
    found = fed(
        worker, picture(1, wide), picture(2, None, UNCHANGED), picture(3, None, GAP), picture(4, tall)
    )
    assert boxes(found) == [("1_0", 1200, 100, 70, 50), ("2_0", 1200, 100, 70, 50), ("4_0", 20, 5, 10, 5)]
    resumed.stage.restore(worker.snapshot())
    assert boxes(fed(resumed, picture(5, None, UNCHANGED))) == [("5_0", 20, 5, 10, 5)]


def test_a_threshold_that_equals_a_confidence_keeps_it():
    kept = fed(worker_of("confident", at_least="0.9"), cars(1, 0.89, 0.9))
    assert boxes(kept) == [("1_0", 10, 20, 30, 40)] and kept[0].value.type == pb.CAR


def test_two_inputs_of_one_type_stay_apart():
    a, b = (Topic(name, pb.ObjectDetectionRecord, framed=True) for name in "ab")
    found = fed(
        worker_of("both", inputs={"first": a, "second": b}), cars(1, 0.25, topic=a), cars(1, 0.5, topic=b)
    )
    assert [r.value.detection_confidence for r in found[:-1]] == [0.5, 0.25]


def test_records_become_plain_values_also_between_frames():
    worker = worker_of("echo")
    car = pb.ObjectsRecord.Object(
        id="o", type=pb.BUS, bounding_box=pb.Rect(width=8, height=6), detection_confidence=0.5, plate="AB12"
    )
    change = pb.TrackChangeRecord(detection_key="7_2", point=pb.Point(x=4, y=3), confirmed=True, time_ms=7)
    frame = [
        *picture(7, np.zeros((48, 64, 3), np.uint8)),
        FRAME_INFO.end_of_frame(7, ANALYSED, columns=64, rows=48, position=pb.Position(lat=1, lon=2)),
        Record(TRACKS, "t", change),
        TRACKS.end_of_frame(7, ANALYSED),
        OBJECTS.end_of_frame(7, ANALYSED, objects=[car, pb.ObjectsRecord.Object(type=pb.CAR, faint=True)]),
    ]
    quiet = [topic.marker(8, HEARTBEAT) for topic in worker.stage.inputs]
    end = [Record(TRACKS, "t", pb.TrackChangeRecord(end_of_track=True, time_ms=9))]
    end += [topic.marker(9, END_OF_STREAM) for topic in worker.stage.inputs]
    seen, ended, finished = values(fed(worker, frame, quiet, end))
    track = Track(id="t", centre=(4.0, 3.0), detection=2, confirmed=True)
    bus = Object(id="o", label="bus", confidence=0.5, box=Box(0.0, 0.0, 8.0, 6.0), plate="AB12")
    first, last = (Frame(time_ms=time_ms, width=64, height=48, at=(1.0, 2.0)) for time_ms in (7, 9))
    assert seen["text"] == repr((first, (48, 64, 3), [track], [bus]))
    assert ended["text"] == repr((last, None, [Track(id="t", ended=True)], []))
    assert finished == {"text": "the end", "when": "2026-03-01T08:00:00Z"}


def test_the_lineage_follows_what_parameters_mean_and_not_how_they_are_written():
    plugin = find("confident", Plugins())
    default, same, other = (
        plugin.stage(given).parameters() for given in ({}, {"at_least": "0.50"}, {"at_least": "0.9"})
    )
    assert default == same != other
    total = find("total", Plugins()).stage({}, {"counts": values_topic("counts")})
    assert total.parameters()["version"] == "3"


def test_checked_parameters_mean_what_was_given_and_a_set_keeps_its_order():
    plugin, tags = find("unruly", Plugins()), list("abcdefgh")
    assert plugin.checked({"how": "a", "token": "s3cret"})["token"] == "s3cret"
    assert len({tuple(plugin.checked({"how": how, "tags": tags})["tags"]) for how in "ab"}) == 1


def test_faulty_parameters_are_named():
    with pytest.raises(ParameterError) as raised:
        find("unruly", Plugins()).checked({"File": "x", "file": ["x"]})
    unknown, missing, wrong = raised.value.faults
    assert (unknown, missing) == (("File", "unknown parameter; did you mean file?"), ("how", "is required"))
    assert wrong[0] == "file"
