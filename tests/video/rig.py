"""Videos whose every frame shows its own number, and a site that keeps them."""

import io
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from roadmesh.access.caller import Caller, caller
from roadmesh.cases.service import CaseService
from roadmesh.config import Config
from roadmesh.domain.period import Period
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.privacy.service import PrivacyService
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.rpc.messages import to_period
from roadmesh.storage import Blobs
from roadmesh.v1 import video_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_CONSUMER
from roadmesh.video.service import VideoService
from roadmesh.video.uploads import send
from roadmesh.video.vault import storage_of
from tests.ingest.footage import NOON_MS
from tests.stores import sighting

FPS, BITS, SIDE = 10, 10, 16
_OPTIONS = {
    "libvpx-vp9": {"g": "20", "deadline": "realtime", "cpu-used": "8"},
    "libx264": {
        "x264-params": "keyint=20:min-keyint=20:scenecut=0:bframes=2:b-adapt=0",
        "preset": "veryfast",
    },
    "libx265": {
        "x265-params": "keyint=20:min-keyint=20:scenecut=0:log-level=none:pools=1",
        "preset": "ultrafast",
    },
}


def numbered(path, seconds=40, codec="libx264", first=0, rotation_deg=0, **options):
    """A key frame every two seconds, with B-frames where the codec has them."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, FPS, _OPTIONS.get(codec, {"g": "20"}) | options)
        stream.width, stream.height, stream.thread_count = BITS * SIDE, 6 * SIDE, 1
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if rotation_deg:
            stream.set_display_rotation(rotation_deg)
        for number in range(seconds * FPS):
            bits = np.array([255 * (first + number >> bit & 1) for bit in range(BITS)], np.uint8)
            picture = np.broadcast_to(bits.repeat(SIDE)[None, :, None], (6 * SIDE, BITS * SIDE, 3))
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, FPS)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def number_in(picture):
    return sum(int(picture[SIDE, bit * SIDE + SIDE // 2].max() > 127) << bit for bit in range(BITS))


def _opened(video):
    return av.open(str(video) if isinstance(video, Path) else io.BytesIO(video))


def shown(video):
    """Each frame's number, by its time in tenths of a second."""
    with _opened(video) as container:
        return {
            round(f.time * FPS): number_in(f.to_ndarray(format="rgb24")) for f in container.decode(video=0)
        }


def packets(video):
    with _opened(video) as container:
        return [bytes(packet) for packet in container.demux(video=0) if packet.size]


def planned(*paths, camera="gate", start_ms=NOON_MS):
    [stream] = plan_recordings(paths, PlanOptions(camera=camera, at=(50, 8), start_ms=start_ms)).streams
    return stream


def at(seconds):
    return NOON_MS + round(seconds * 1000)


def between(from_s, to_s):
    return to_period(Period(at(from_s), at(to_s)))


def act_as(name):
    caller.set(Caller(name, ROLE_CONSUMER))


class Site:
    """Its services, called as a local command calls them. Pieces are four seconds long."""

    def __init__(self, store, folder, **settings):
        act_as_local_user("case 7")
        self.store, self.folder = store, folder
        self.config = Config(data=folder / "data", **{"video": {"piece_s": 4}} | settings)
        self.video = LocalStub(VideoService(store, None, self.config))
        self.cases = LocalStub(CaseService(store, self.config))
        self.privacy = LocalStub(PrivacyService(store, self.config))

    def keep(self, *paths, private=False, **placing):
        send(self.video, stream := planned(*paths, **placing), private)
        return stream[0]

    def see(self, recording, from_s, stay_s=2, id="a", **fields):
        one = sighting(
            id, camera=recording.camera, time_ms=recording.start_ms + round(from_s * 1000), **fields
        )
        one = replace(one, recording=recording.id, source=recording.path.name, offset_ms=round(from_s * 1000))
        self.store.put([one := replace(one, last_seen_ms=one.time_ms + stay_s * 1000)], {id: b"crop"})
        return one

    def clips(self, **asked):
        """Each description with its file, and the notes."""
        found, replies = [], list(self.video.GetClip(pb.GetClipRequest(**asked)))
        for reply in replies:
            found += [[reply.clip, b""]] if reply.HasField("clip") else []
            found[-1][1] += reply.data
        return found, list(replies[-1].notes)

    def listed(self, **asked):
        return [one for reply in self.video.ListVideo(pb.ListVideoRequest(**asked)) for one in reply.video]

    def objects(self, prefix="video"):
        blobs = Blobs(storage_of(self.config))
        return sorted(dict(blobs.list(prefix))) if blobs.exists else []
