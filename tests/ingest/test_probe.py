import os
import socket
from pathlib import Path

import av
import numpy as np
import pytest

from roadmesh.domain.errors import InputError
from roadmesh.ingest.probe import open_video, probe, video_stream
from tests.ingest.footage import NOON, made_at, video, write
from tests.support import shared

PICTURE = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "rgb24")


def add_sound(container, seconds):
    stream = container.add_stream("aac", rate=8000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    return stream.encode(frame) + stream.encode()


def add_pictures(container, codec, count, size):
    stream = container.add_stream(codec, rate=10, width=size, height=size)
    stream.pix_fmt = {"mjpeg": "yuvj420p", "png": "rgb24", "gif": "rgb8"}.get(codec, "yuv420p")
    frames = (av.VideoFrame.from_ndarray(PICTURE.to_ndarray(), "rgb24") for _ in range(count))
    return stream, [packet for frame in (*frames, None) for packet in stream.encode(frame)]


def heavy_video(path, **options):
    """6 s of lossless noise: large enough to be measured from its tail and hashed in blocks."""
    noise = np.random.default_rng(0)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libx264", 25, {"qp": "0", "preset": "ultrafast", "g": "10"})
        stream.width, stream.height, stream.thread_count = 256, 192, 1
        for _ in range(150):
            picture = noise.integers(0, 255, (288, 256), dtype=np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "yuv420p")))
        container.mux(stream.encode())
    assert path.stat().st_size > 10_000_000
    return path


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {"codec": "libx264"}),
        ("a.mp4", {"codec": "libx264", "options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.h264", {"codec": "libx264"}),
        ("a.ts", {"codec": "libx264"}),
        ("a.flv", {"codec": "libx264"}),
        ("a.avi", {"codec": "libx264"}),
        ("a.avi", {"codec": "mjpeg"}),
        ("a.mkv", {"codec": "libx264"}),
        ("a.mkv", {"codec": "libx264", "options": {"live": "1"}}),
        ("a.webm", {"codec": "libvpx", "options": {"live": "1"}}),
        ("a.mpg", {"codec": "mpeg2video"}),
        ("a.wmv", {"codec": "wmv2"}),
    ],
)
@pytest.mark.parametrize("fps", [10, 30])
def test_duration_is_right_in_every_container(tmp_path, name, how, fps):
    found = probe(video(tmp_path / name, seconds=3, fps=fps, size=(48, 32), **how))
    assert (found.duration_ms, found.columns, found.rows) == (pytest.approx(3000, abs=1), 48, 32)


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.mkv", "a.avi", "a.h264"])
def test_duration_of_a_large_file_is_right(tmp_path, name):
    assert probe(heavy_video(tmp_path / name)).duration_ms == 6000


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_cut_off_file_is_as_long_as_what_is_left(tmp_path, name, options):
    path = heavy_video(tmp_path / name, **options)
    os.truncate(path, path.stat().st_size * 3 // 4)
    assert probe(path).duration_ms == pytest.approx(4500, abs=80)


def test_frames_hidden_before_the_start_of_a_trimmed_clip_do_not_count(tmp_path):
    whole = video(tmp_path / "whole.mp4", seconds=4, codec="libx264")
    with av.open(str(whole)) as source, av.open(str(tmp_path / "trimmed.mp4"), "w") as trimmed:
        stream = trimmed.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            second = int(1 / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts - second, packet.dts - second, stream
            trimmed.mux(packet)
    assert probe(tmp_path / "trimmed.mp4").duration_ms == 3000


def test_real_clip_whose_header_overstates_its_length_is_measured():
    assert probe(shared("video/plate-fr-dashcam-rain.mp4")).duration_ms == pytest.approx(
        271 / 0.02997, abs=100
    )


def test_transport_streams_joined_end_to_end_add_up(tmp_path):
    part = video(tmp_path / "part.ts", seconds=4, codec="libx264").read_bytes()
    assert probe(write(tmp_path / "both.ts", part * 2)).duration_ms == 8000


def test_longer_sound_and_larger_cover_art_are_not_the_video(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        cover, packets = add_pictures(container, "mjpeg", 1, 64)
        cover.disposition = av.stream.Disposition.attached_pic
        container.mux(packets + add_pictures(container, "mpeg4", 20, 32)[1] + add_sound(container, 5))
    with open_video(tmp_path / "a.mp4") as container:
        assert len(container.streams.video) == 2
        assert video_stream(container).width == 32
    assert probe(tmp_path / "a.mp4").duration_ms == 2000


def test_sound_with_cover_art_is_refused(tmp_path):
    with av.open(str(tmp_path / "song.mp4"), "w") as container:
        cover, packets = add_pictures(container, "mjpeg", 1, 64)
        cover.disposition = av.stream.Disposition.attached_pic
        container.mux(packets + add_sound(container, 1))
    with pytest.raises(InputError, match=r"song\.mp4: holds only sound"):
        open_video(tmp_path / "song.mp4")


@pytest.mark.parametrize("codec", ["mjpeg", "png", "gif"])
@pytest.mark.parametrize("name", ["photo.jpg", "photo.mp4"])
def test_still_image_is_refused_whatever_its_name(tmp_path, codec, name):
    with av.open(str(tmp_path / name), "w", format="gif" if codec == "gif" else "image2pipe") as container:
        container.mux(add_pictures(container, codec, 1, 64)[1])
    with pytest.raises(InputError, match="still image"):
        open_video(tmp_path / name)


def test_bare_motion_jpeg_is_a_video(tmp_path):
    assert probe(video(tmp_path / "a.mjpeg", seconds=2, fps=25, codec="mjpeg")).duration_ms == 2000


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"Not found.\n" * 99, "not a video"),
        ("a.txt", b"Shopping list.\n" * 999, "not a video"),
        ("a.h264", b"Shopping list.\n" * 999, "not a video"),
        ("a.bin", bytes(4000), "not a video"),
        ("a.mp4", b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\0mdat" + bytes(999), "index is missing"),
    ],
    ids=range(6),
)
def test_what_is_not_a_video_is_refused_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        open_video(write(tmp_path / name, content))


def test_missing_file_and_pipe_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        open_video(tmp_path / "gone.mp4")
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(InputError, match="not a regular file"):
        open_video(tmp_path / "pipe.mp4")


@pytest.mark.parametrize("name", ["concat:a.mp4", "08:30:00.mp4", "-a %d?.mp4", os.fsdecode(b"K\xf6ln.mp4")])
def test_any_name_is_a_local_file(tmp_path, monkeypatch, name):
    video(tmp_path / "plain.mp4", seconds=1).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert probe(Path(name)).duration_ms == 1000


def test_playlist_does_not_reach_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        text = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        with pytest.raises(InputError, match="playlist"):
            open_video(write(tmp_path / "a.m3u8", text))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_undecodable_metadata_does_no_harm(tmp_path):
    path = video(tmp_path / "a.mkv", tags=made_at(0) | {"title": "XXXX"})
    assert probe(write(path, path.read_bytes().replace(b"XXXX", b"\xff\xfe\xfd\xfc"))).created == NOON


@pytest.mark.parametrize("time", ["1904-01-01T00:00:00Z", "1970-01-01T00:00:09Z", "2001-01-01T00:00:00Z"])
def test_placeholder_is_no_time(tmp_path, time):
    assert probe(video(tmp_path / "a.mkv", seconds=1, tags={"creation_time": time})).created is None


def test_hash_of_a_large_file_notices_its_ends_and_its_size(tmp_path):
    data = heavy_video(tmp_path / "a.ts").read_bytes()
    versions = [data, data[:-1] + b"\1", data[:9000] + b"\1\2" + data[9002:], data + bytes(188)]
    assert len({probe(write(tmp_path / "a.ts", version)).content_hash for version in versions}) == 4
