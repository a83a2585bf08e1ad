"""Saves a camera's recording as that kind of camera would: H.264 video, with its GPS file beside it."""

from datetime import UTC, datetime
from pathlib import Path

import av
from gpxpy.gpx import GPX, GPXTrack, GPXTrackPoint, GPXTrackSegment

from roadmesh.demo.film import FPS, frame_times_s, frames
from roadmesh.demo.lens import HEIGHT, WIDTH
from roadmesh.demo.town import Camera, instant_ms, position

# x264's bytes vary from run to run with its macroblock tree, and between machines with its threads.
_X264 = {"crf": "20", "preset": "veryfast", "g": str(2 * FPS), "x264-params": "mbtree=0"}


def video_of(camera: Camera, folder: Path) -> Path:
    return folder / camera.name / f"{_clock(camera.start_s):%Y-%m-%d_%H-%M-%S}.mp4"


def record(camera: Camera, folder: Path) -> Path:
    """Returns the video, which appears last and only whole."""
    video = video_of(camera, folder)
    video.parent.mkdir(parents=True, exist_ok=True)
    if camera.kind == "dashcam":
        video.with_suffix(".gpx").write_text(_gpx(camera), encoding="utf-8")
    if camera.kind == "drone":
        video.with_suffix(".SRT").write_text(_srt(camera), encoding="utf-8")
    partial = video.with_name(f".{video.name}")
    _write_video(camera, partial)
    return partial.replace(video)


def _write_video(camera: Camera, path: Path) -> None:
    with av.open(path.absolute(), "w") as container:
        container.metadata["creation_time"] = _clock(camera.start_s).isoformat()
        stream = container.add_stream("libx264", FPS, _X264)
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        stream.codec_context.thread_count = 1
        for image in frames(camera):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        container.mux(stream.encode())


def _gpx(camera: Camera) -> str:
    seconds = range(camera.start_s, camera.start_s + camera.duration_s + 1)
    points = [GPXTrackPoint(*position(camera.along_m(time_s)), time=_clock(time_s)) for time_s in seconds]
    gpx, track = GPX(), GPXTrack()
    track.segments.append(GPXTrackSegment(points))
    gpx.tracks.append(track)
    gpx.creator = "roadmesh demo"
    return gpx.to_xml()


def _srt(camera: Camera) -> str:
    """One cue for each frame, as DJI's drones write them."""
    cues = []
    for number, time_s in enumerate(frame_times_s(camera), 1):
        lat, lon = position(camera.along_m(time_s))
        cues.append(
            f"{number}\n{_cue_time(number - 1)} --> {_cue_time(number)}\n"
            f'<font size="28">FrameCnt: {number}, DiffTime: {1000 // FPS}ms\n'
            f"{_clock(time_s).replace(tzinfo=None).isoformat(' ', 'milliseconds')}\n"
            f"[latitude: {lat:.6f}] [longitude: {lon:.6f}] [rel_alt: {camera.mount.height_m:.3f}] </font>\n"
        )
    return "\n".join(cues)


def _cue_time(frame: int) -> str:
    return datetime.fromtimestamp(frame / FPS, UTC).time().isoformat("milliseconds").replace(".", ",")


def _clock(time_s: float) -> datetime:
    return datetime.fromtimestamp(instant_ms(time_s) / 1000, UTC)
