"""Adds live cameras to a mesh, measures whether it keeps up, and removes them and their sightings."""

import argparse
import random
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from loadtest import target, traffic
from loadtest.harness import show
from loadtest.replay import Clip, Pusher, pushers
from loadtest.rig import note, wait_for
from loadtest.rtsp import Publisher
from loadtest.target import LONGEST_S, PURPOSE, Target, between, percentiles
from roadmesh import rpc
from roadmesh.client import Client
from roadmesh.domain.area import Area
from roadmesh.domain.batches import chunks
from roadmesh.domain.cameras import parse_stream_url
from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.v1.monitor_pb2 import ListCameraHealthRequest
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub
from roadmesh.v1.privacy_pb2 import AmendRequest
from roadmesh.v1.privacy_pb2_grpc import PrivacyServiceStub

MOST_CAMERAS = 500
PLACEMENT = ("ingest,index,watch,query,control", "decode,detect,track,recognize")
_PREFIX, _NAME = "loadtest-", "Made up by a load test"
_PER_ROW, _APART_DEG = 8, 0.005
_DRAWN_S, _DRAWN_FPS = 60, 10
_SLACK_S = 2  # A camera's last frames may not be sampled, and RTSP's times are ingest's own.
_POLL_S = 0.5


def add_options(parser: argparse.ArgumentParser) -> None:
    target.add_options(parser)
    parser.add_argument("--cameras", type=between(1, MOST_CAMERAS), help="4 by default, and 2 with --quick")
    parser.add_argument("--seconds", type=between(5, LONGEST_S), help="120 by default, and 30 with --quick")
    parser.add_argument(
        "--video", type=Path, metavar="FILE", help="the clip that all play; by default small drawn traffic"
    )
    parser.add_argument(
        "--rtsp", metavar="URL", help="a media server to publish to, for ingest to read; by default they push"
    )
    parser.add_argument(
        "--group-size", type=between(1, MOST_CAMERAS), default=32, help="the mesh's kafka.cameras_per_group"
    )
    parser.add_argument(
        "--wait", type=between(1, LONGEST_S), default=120, help="seconds for the mesh to catch up afterwards"
    )
    parser.add_argument("--keep-sightings", action="store_true", help="remove only the cameras")
    parser.add_argument(
        "--clean", action="store_true", help="only remove the cameras of every run, as after a kill"
    )


def run(options: argparse.Namespace) -> dict[str, float]:
    count = options.cameras or (2 if options.quick else 4)
    seconds = options.seconds or (30 if options.quick else 120)
    if options.clean:
        return _clean(options)
    rtsp = options.rtsp and parse_stream_url(options.rtsp).rstrip("/")
    with TemporaryDirectory() as folder:
        clip = Clip(options.video or _drawn(Path(folder)))
        settings = {} if options.video else {"detector": "background"}
        with target.aimed(options, PLACEMENT, settings) as aim, aim.client() as client:
            fleet = Fleet(aim, client, count)
            with fleet.registered(options.group_size, rtsp, options.keep_sightings):
                figures = fleet.play(clip, seconds, options.wait, rtsp)
    show(f"{counted(count, 'camera')} for {seconds} s", ("", "result"), figures.items())
    if not figures["sightings"]:
        note("no vehicle was seen, so no plate was read; give a clip of your own traffic with --video")
    return figures


class Fleet:
    """It stands in the South Pacific, where no search of a real place finds it, and apart from other runs."""

    def __init__(self, aim: Target, client: Client, count: int) -> None:
        self._aim, self._client = aim, client
        self._prefix = f"{_PREFIX}{secrets.token_hex(4)}"
        self.cameras = [f"{self._prefix}-{n:03}" for n in range(count)]
        self._corner = (
            -random.SystemRandom().randrange(40, 56),
            -random.SystemRandom().randrange(1000, 1500) / 10,
        )

    @contextmanager
    def registered(self, group_size: int, rtsp: str | None, keep_sightings: bool) -> Iterator[None]:
        """In groups of their own, so that their topics and video go with them."""
        note(f"adding the cameras {self._prefix}-*")
        _leftovers(self._client, self._prefix)  # A wrong key or address has nothing to clean up.
        try:
            for n, camera in enumerate(self.cameras):
                url, group = rtsp and f"{rtsp}/{camera}", f"{self._prefix}-{n // group_size}"
                self._client.register_camera(camera, name=_NAME, url=url, at=self._place(n), group=group)
            yield
        finally:
            try:
                _remove(self._aim, self._client, self._prefix, keep_sightings)
            except (InputError, UnavailableError) as error:
                raise UnavailableError(f"cameras may be left; run again with --clean ({error})") from None

    def play(self, clip: Clip, seconds: float, wait_s: float, rtsp: str | None = None) -> dict[str, float]:
        began_s = time.time() + 1
        ended_s, probe = began_s + seconds, _Probe(self._client, self._area(_PER_ROW), began_s)
        pushing = [] if rtsp else pushers(self.cameras, clip, began_s, ended_s)
        note(f"playing for {seconds} s")
        with _running(pushing, self._aim) as raise_refusal:
            with ExitStack() as playing:
                for n, camera in enumerate(self.cameras if rtsp else ()):
                    offset_s = clip.length_s * n / len(self.cameras)
                    playing.enter_context(Publisher(clip.path, f"{rtsp}/{camera}", True, began_s - offset_s))
                while time.time() < ended_s:
                    raise_refusal()
                    probe.look()
                    time.sleep(_POLL_S)
                if rtsp:
                    self._client.pause_cameras(*self.cameras)  # It ends their streams.
            behind = set(self.cameras)

            def has_caught_up() -> bool:
                raise_refusal()
                probe.look()
                behind.difference_update(self._analysed_to(ended_s - _SLACK_S))
                return not behind

            wait_for(has_caught_up, wait_s, _POLL_S)
            catch_up_s = time.time() - ended_s
        found = self._client.sightings(
            area=self._area(len(self.cameras)), start=_moment(began_s), end=_moment(ended_s)
        )
        plates = [one.plate for one in found]
        return {
            "cameras": len(self.cameras),
            "mbit_per_s": len(self.cameras) * clip.bytes_per_s * 8e-6,
            "unfinished": len(behind),
            "catch_up_s": catch_up_s,
            "watched_share": found.coverage.watched,
            "sightings": len(plates),
            "plates_read": sum(map(bool, plates)),
            **percentiles("searchable_{}_s", list(probe.delays_s.values()), 50, 95),
            **percentiles("ingest_{}_s", [delay_s for one in pushing for delay_s in one.delays_s], 95),
            "failed_calls": probe.failures + sum(one.failures for one in pushing),
        }

    def _analysed_to(self, time_s: float) -> set[str]:
        server = self._aim.server
        with rpc.channel(server) as channel, rpc.translated(server.address):
            pages = MonitorServiceStub(channel).ListCameraHealth(ListCameraHealthRequest())
            return {one.camera for page in pages for one in page.cameras if one.analysed_ms >= time_s * 1000}

    def _place(self, number: int) -> tuple[float, float]:
        row, column = divmod(number, _PER_ROW)
        return self._corner[0] + row * _APART_DEG, self._corner[1] + column * _APART_DEG

    def _area(self, cameras: int) -> Area:
        """Of the rows that the first cameras stand in."""
        (south, west), margin = self._corner, _APART_DEG / 2
        return Area(
            south - margin, west - margin, self._place(cameras - 1)[0] + margin, west + _PER_ROW * _APART_DEG
        )


class _Probe:
    """Times each vehicle in an area, from its coming into view to the first search that finds it."""

    def __init__(self, client: Client, area: Area, began_s: float) -> None:
        self._client, self._area, self._began = client, area, _moment(began_s)
        self._latest: dict[str | None, datetime] = {}
        self.delays_s: dict[str, float] = {}
        self.failures = 0

    def look(self) -> None:
        start = min(self._latest.values(), default=self._began) - timedelta(seconds=30)
        try:
            for one in self._client.sightings(area=self._area, start=start):
                self.delays_s.setdefault(one.id, time.time() - one.time.timestamp())
                self._latest[one.camera] = one.time
        except UnavailableError as error:
            if not self.failures:
                note(f"a search failed, and will be repeated: {error}")
            self.failures += 1


@contextmanager
def _running(pushing: Sequence[Pusher], aim: Target) -> Iterator[Callable[[], None]]:
    """Gives a function that raises what has stopped a camera. A stalled call does not hold up leaving."""
    stop, refusals = Event(), list[Exception]()

    def push(pusher: Pusher) -> None:
        try:
            pusher.run(aim.server, stop)
        except Exception as error:
            refusals.append(error)

    def raise_refusal() -> None:
        if refusals:
            raise refusals[0]

    threads = [Thread(target=push, args=[one], daemon=True) for one in pushing]
    try:
        for thread in threads:
            thread.start()
        yield raise_refusal
    finally:
        stop.set()
        wait_for(lambda: not any(thread.is_alive() for thread in threads), 5, 0.05)


def _clean(options: argparse.Namespace) -> dict[str, float]:
    if options.server is None:
        raise InputError("--clean is for --server")
    with target.aimed(options, (), {}) as aim, aim.client() as client:
        return {"removed": _remove(aim, client, _PREFIX, options.keep_sightings)}


def _leftovers(client: Client, prefix: str) -> list[str]:
    return [one.id for one in client.cameras() if one.id.startswith(prefix) and one.name == _NAME]


def _remove(aim: Target, client: Client, prefix: str, keep_sightings: bool) -> int:
    """The cameras go last, so that `--clean` finds what is half done."""
    if not (cameras := _leftovers(client, prefix)):
        return 0
    note(f"removing {counted(len(cameras), 'camera')}{'' if keep_sightings else ' and what they saw'}")
    client.pause_cameras(*cameras)
    with rpc.channel(aim.server, PURPOSE) as channel:
        for camera in () if keep_sightings else cameras:
            # An open end would let in what is still on its way to the store.
            request = AmendRequest(camera=camera, remove=True)
            request.period.from_ms, request.period.to_ms = 0, round((time.time() + _SLACK_S) * 1000)
            with suppress(NotFoundError), rpc.translated(aim.server.address):  # It has sent nothing.
                PrivacyServiceStub(channel).Amend(request)
    for some in chunks(cameras, 100):
        client.remove_cameras(*some, force=True)
    return len(cameras)


def _drawn(folder: Path) -> Path:
    return traffic.film(folder / "drawn.mp4", traffic.passes(_DRAWN_S, "fleet"), _DRAWN_S, _DRAWN_FPS)


def _moment(time_s: float) -> datetime:
    return datetime.fromtimestamp(time_s, UTC)
