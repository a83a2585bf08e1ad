"""`roadmesh process` on the files that real cameras write, against a clean clip of the same drive."""

import json
import os
from datetime import datetime
from fractions import Fraction
from functools import cache

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from tests.decode.clips import film, restamp, spoil
from tests.ingest.footage import NOON
from tests.scenes import FPS, Car, road

PLATE = "KT482HX"
DRIVE = {2: -260, 4: 800}
SECONDS = 5
X264 = {"preset": "superfast", "x264-params": "keyint=10:scenecut=0:bframes=3:b-adapt=0"}
X265 = {"preset": "ultrafast", "x265-params": "keyint=10:open-gop=1:bframes=3:log-level=none:pools=none"}
UNEVEN_MS = [ms for ms in range(0, SECONDS * 1000, 20) if ms % 200 == 0 or 1000 < ms < 1400]


@cache
def picture(time_s, plate=PLATE):
    frame = road()
    Car(plate, DRIVE, top=40).draw(frame, time_s)
    return frame[:256]


def drive(path, change=lambda image: image, frames=range(SECONDS * FPS), plate=PLATE, **how):
    pictures = [change(picture(number / FPS, plate)) for number in frames]
    return film(path, pictures, **{"options": X264, "fps": FPS} | how)


def sized(columns, rows):
    return lambda image: cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)


def interlaced(path):
    pictures = [picture(number / FPS).copy() for number in range(SECONDS * FPS)]
    for number in range(2 * FPS + 1, 4 * FPS):
        pictures[number][1::2] = picture(number / FPS + 0.02)[1::2]
    return film(path, pictures, options=X264 | {"flags": "+ildct+ilme"}, fps=FPS)


def cut_off(path, share):
    os.truncate(path, int(path.stat().st_size * share))
    return path


@pytest.fixture
def process(tmp_path, heard):
    """Gives each sighting's plate, first and last second, and all that the user is told."""

    def run(path):
        options = ["--at", "50,8", "--start", NOON.isoformat(), "--detector", "background", "--json"]
        arguments = ["process", str(path), *options, "--data", str(tmp_path / "data")]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        seen = [
            (
                row["plate"],
                *((datetime.fromisoformat(row[k]) - NOON).total_seconds() for k in ("time", "last_seen")),
            )
            for row in map(json.loads, result.stdout.splitlines())
        ]
        return seen, "\n".join([*heard.messages, result.stderr.partition("Damaged, and read in part:")[2]])

    return run


CLEAN = [(PLATE, 2.2, 3.8)]
SOUND = {
    "clean.mp4": lambda path: drive(path, options={"preset": "superfast", "bf": "0"}),
    "b-frames-10-bit.mkv": lambda path: drive(path, pixel_format="yuv420p10le"),
    "open-gop-hevc-sound-first.ts": lambda path: drive(path, codec="libx265", options=X265, sound=True),
    "odd-size-mjpeg.avi": lambda path: drive(
        path, lambda image: image[:255, :799], codec="mjpeg", options={"qmax": "4"}, pixel_format="yuvj420p"
    ),
    "variable-rate.mp4": lambda path: film(
        path, [picture(ms / 1000) for ms in UNEVEN_MS], UNEVEN_MS, options=X264
    ),
    "phone.mov": lambda path: drive(
        path, lambda image: np.rot90(image[:, ::-1]), rotation_deg=270, mirrored=True
    ),
    "squeezed.mp4": lambda path: drive(path, sized(400, 256), pixel_aspect=Fraction(2)),
    "interlaced.ts": interlaced,
    "wrapping.ts": lambda path: restamp(drive(path), 0, 2**33 / 90_000 - 3),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_file_gives_the_sighting_of_the_clean_clip_and_no_warning(process, tmp_path, name):
    assert process(SOUND[name](tmp_path / name)) == (CLEAN, "")


FLAWED = {
    "cut-off.mp4": (
        lambda path: cut_off(drive(path, frames=range(100), muxing={"movflags": "faststart"}), 0.6),
        "s to 10.0 s, its stated end",
    ),
    "damaged.mp4": (lambda path: spoil(drive(path), 10, 10), "no readable video from 0.6 s to 2.0 s"),
    "clock-set-back.ts": (
        lambda path: restamp(restamp(drive(path), 0, 9000), 31, -3600),
        "timestamps jump back by 3600.0 s at 3.1 s",
    ),
}


@pytest.mark.parametrize("name", FLAWED)
def test_flawed_file_gives_the_sighting_of_the_clean_clip_and_a_warning(process, tmp_path, name):
    make, warning = FLAWED[name]
    seen, told = process(make(tmp_path / name))
    assert seen == CLEAN
    assert name in told and warning in told


@pytest.mark.parametrize("sizes", [((400, 128), (1000, 320)), ((1000, 320), (400, 128))], ids=["up", "down"])
def test_car_with_no_plate_is_one_sighting_across_a_change_of_resolution(process, tmp_path, sizes):
    halves = zip(sizes, (range(30), range(30, 50)), strict=True)
    parts = [
        drive(tmp_path / "part.h264", sized(*size), frames, None).read_bytes() for size, frames in halves
    ]
    (path := tmp_path / "both.h264").write_bytes(b"".join(parts))
    assert process(path) == ([(None, *CLEAN[0][1:])], "")
