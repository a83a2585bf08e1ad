"""Feeds a plug-in's stage by hand, through the runtime's worker."""

import json

from roadmesh.config.plugins import Plugins
from roadmesh.plugins.hosting import find
from roadmesh.runtime.topics import DETECTIONS, Record
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb

ANALYSED, UNCHANGED, GAP = pb.FRAME_STATUS_ANALYSED, pb.FRAME_STATUS_UNCHANGED, pb.FRAME_STATUS_GAP


def worker_of(plugin, timeout_s=60, inputs=None, **parameters):
    return Worker(find(plugin, Plugins(timeout_s=timeout_s)).stage(parameters, inputs))


def cars(time_ms, *confidences, status=ANALYSED, topic=DETECTIONS):
    box = pb.Rect(x=10, y=20, width=30, height=40)
    found = (
        pb.ObjectDetectionRecord(type=pb.CAR, bounding_box=box, detection_confidence=c, time_ms=time_ms)
        for c in confidences
    )
    records = [Record(topic, f"{time_ms}_{index}", value) for index, value in enumerate(found)]
    return [*records, topic.end_of_frame(time_ms, status)]


def fed(worker, *frames):
    return [record for frame in frames for output in worker.feed(frame) for record in output]


def values(records):
    return [json.loads(record.value.json) for record in records if record.marker is None]
