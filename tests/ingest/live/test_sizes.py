"""A camera that is joined between key frames, and whose resolution changes while two cars wait."""

from itertools import count, dropwhile
from types import SimpleNamespace

import cv2
import pytest

from loadtest.link import Link
from loadtest.rtsp import Publisher
from roadmesh.config import Config
from roadmesh.embedded.stages import vision_stages
from roadmesh.runtime.topics import SEGMENTS, SIGHTINGS, Record
from roadmesh.runtime.worker import Worker
from tests.decode.clips import film
from tests.ingest.live.rig import fixed, fresh, is_video, messages, of_camera, packets, reading, story, until
from tests.scenes import BLUE, COLUMNS, FPS, ROWS, Car, PaintDetector, road

CARS = Car("KT482HX", {0: 60, 1: 60}), Car(None, {0: 480, 1: 480}, paint=BLUE)
SIZES = (COLUMNS, ROWS), (COLUMNS // 2, ROWS // 2)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A second at each size."""
    folder, picture = tmp_path_factory.mktemp("sizes"), road()
    for car in CARS:
        car.draw(picture, 0)
    options = {"x264-params": "keyint=5:scenecut=0:bframes=0", "preset": "ultrafast"}
    parts = [
        film(
            folder / f"{second}.ts",
            [cv2.resize(picture, size, interpolation=cv2.INTER_AREA)] * FPS,
            [1000 * second + 1000 * frame // FPS for frame in range(FPS)],
            options=options,
            fps=FPS,
        )
        for second, size in enumerate(SIZES)
    ]
    (path := folder / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def is_between_key_frames(message):
    return is_video(message) and message[16] & 31 == 1


def joined_late(chunks):
    whole = messages(chunks)
    for message in whole:
        if is_video(message):
            break
        yield message
    yield from dropwhile(lambda message: not is_between_key_frames(message), whole)


def cut_at_each_change(chunks):
    """mediamtx puts the parameters before each key frame, in one packet of type 24."""
    parameters = set()
    for message in messages(chunks):
        if is_video(message) and message[16] & 31 == 24:
            parameters.add(message[19:][: int.from_bytes(message[17:19])])
        if len(parameters) > 1:
            return
        yield message


def evenly_timed(segments):
    """With no gaps, however long a busy machine took to connect again."""
    times_ms = count(segments[0].time_ms, 1000 // FPS)
    for segment in segments:
        for packet in segment.packets:
            packet.time_us = next(times_ms) * 1000
        if segment.packets:
            segment.time_ms = segment.packets[0].time_us // 1000
            yield segment
        elif segment is segments[-1]:
            segment.time_ms = next(times_ms)
            yield segment


def analysed(segments, default_models):
    """The plate of each sighting."""
    models = SimpleNamespace(
        detector=lambda _: PaintDetector(),
        text_finder=default_models.text_finder,
        text_reader=default_models.text_reader,
    )
    records = [
        Record(SEGMENTS, str(s.time_ms), s, offset=offset) for offset, s in enumerate(evenly_timed(segments))
    ]
    for stage in vision_stages(Config(), models, "gate"):
        records += [record for batch in Worker(stage).feed(records) for record in batch]
    sightings = {r.value.id: r.value for r in records if r.topic is SIGHTINGS and r.value.id}
    return sorted(sighting.plate for sighting in sightings.values())


def test_each_car_is_seen_once(mediamtx, clip, spool, default_models):
    path = fresh()
    with (
        Publisher(clip, mediamtx.rtsp_url(path), loop=True),
        Link(mediamtx.address, joined_late) as late,
        Link(mediamtx.address, cut_at_each_change) as cut,
        reading(
            spool,
            fixed(f"rtsp://{late.address}/{path}", "in band"),
            fixed(f"rtsp://{cut.address}/{path}", "reconnected"),
            stall_s=60,
        ),
    ):
        for camera, seconds in {"in band": 3, "reconnected": 1.5}.items():
            until(
                lambda camera=camera, seconds=seconds: len(packets(of_camera(spool, camera))) >= seconds * FPS
            )
        until(lambda: len({s.columns for s in of_camera(spool, "reconnected") if s.packets}) == 2)
    in_band, reconnected = of_camera(spool, "in band"), of_camera(spool, "reconnected")
    assert (story(in_band), story(reconnected)[:3]) == ("ve", "vhv")
    assert [analysed(segments, default_models) for segments in (in_band, reconnected)] == [
        ["", "KT482HX"]
    ] * 2
