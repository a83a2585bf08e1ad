"""Uploading video: the files, a check of their camera, time and place, and then their progress."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlencode

from nicegui import ui

from roadmesh.config import Camera
from roadmesh.console import frame, times
from roadmesh.console.atlas import Atlas, Pin, Position
from roadmesh.console.managing import uploads
from roadmesh.console.managing.chooser import Chooser
from roadmesh.console.managing.receiving import Tray
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import badge, link, sentence, tag
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.geo import parse_position
from roadmesh.domain.times import parse_zone
from roadmesh.ingest.options import ASSUMPTIONS, PlanOptions
from roadmesh.ingest.recording import Recording
from roadmesh.v1.control_pb2 import ListCamerasRequest

_FOLLOW_S = 1
# The planner speaks of the command's options.
_FIELDS = {"--start": "the start that you gave", "--at": "the position that you gave"}
_ADVICE = {
    "no position": "it has no position. Type one, click it on the map, or choose its GPS file with it",
    "--start": "its start is not known. Type it above",
}


@frame.page("/upload", "Upload", "upload", order=80)
def build(visit: Visit) -> None:
    _Page(visit)


class _Page:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._tray: Tray | None = None
        self._is_received = False
        with tag("div", classes="split"):
            with tag("div", classes="card stack"):
                self._chooser = Chooser("Video files").on("chosen", self._fetch)
                self._chooser.on("received", self._received)
                self._chooser.on(
                    "failed", lambda event: self._outcome.say("error_outline", "Not uploaded", event.args)
                )
                self._fields()
                self._outcome: Outcome = Outcome()
                self._progress = tag("ul", classes="list", aria_label="Uploads")
            self._atlas = Atlas(visit)
        self._atlas.on_point(lambda lat, lon: self._position.set_value(f"{lat:.6f},{lon:.6f}"))
        self._drawn: object = None
        self._invite()
        ui.timer(_FOLLOW_S, self._follow)
        ui.timer(0, self._show_cameras, once=True)
        ui.context.client.on_delete(self._discard)

    async def _show_cameras(self) -> None:
        with suppress(InputError, UnavailableError):
            places = (await self._registered()).items()
            self._atlas.show("cameras", [Pin(at=at, label=id, kind="landmark") for id, at in places], True)

    async def _registered(self) -> dict[str, Position]:
        replies = await self._visit.collect(self._visit.services.control.ListCameras, ListCamerasRequest())
        cameras = (reply.camera for reply in replies if reply.camera.HasField("position"))
        return {camera.id: (camera.position.lat, camera.position.lon) for camera in cameras}

    def _fields(self) -> None:
        with tag("div", classes="fields"):
            self._camera = ui.input("Camera", placeholder="The file's name")
            self._position = ui.input("Position", placeholder="LAT,LON, or click the map")
        with tag("div", classes="fields"):
            self._start = ui.input("Start, if not the file's own").props("type=datetime-local step=1")
            self._start.style("flex-basis: 230px")
            self._zone = ui.input("Time zone", value=self._visit.zone)
        for field in (self._camera, self._position, self._start, self._zone):
            field.props("debounce=400 autocomplete=off").on_value_change(self._check)
        choices = {word: f"{word}: {meaning}" for word, meaning in ASSUMPTIONS.items()}
        self._assume = ui.select(choices, label="Assume", multiple=True, on_change=self._check)
        is_shared = not self._visit.caller.open
        self._private = ui.checkbox("A case's: keep it from other users, and out of counts", value=is_shared)
        self._keep = ui.checkbox("Keep the video too, to play it and to run tasks on it")
        for choice in (self._private, self._keep):
            choice.props("dense")

    def _invite(self) -> None:
        advice = "With a dashcam's or drone's video, choose its GPX, NMEA or SRT file too."
        self._outcome.say("movie", "Choose one camera's video", advice)

    def _discard(self) -> None:
        if self._tray:
            self._tray.empty()
        self._tray, self._is_received = None, False

    def _fetch(self) -> None:
        self._discard()
        self._tray = Tray(self._visit)
        self._outcome.say(
            "cloud_upload", "Uploading", "Keep this page open. You can fill in the fields meanwhile."
        )
        self._chooser.run_method("send", self._tray.ticket)

    def _received(self) -> None:
        self._is_received = True
        self._check()

    def _check(self) -> None:
        if self._is_received:
            self._outcome.load(self._preview, "Reading the files…")

    async def _preview(self) -> None:
        from roadmesh.ingest.folders import VIDEO_SUFFIXES
        from roadmesh.ingest.plan import plan_recordings  # With FFmpeg, which is slow to load.

        if (tray := self._tray) is None:
            return
        videos = sorted(path for path in tray.folder.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES)
        if not videos:
            raise InputError(f"none of the files is named as a video is: {' '.join(sorted(VIDEO_SUFFIXES))}")
        plan = await asyncio.to_thread(plan_recordings, videos, await self._options(videos[0].stem))
        for fault in plan.unreadable:
            reason = _advice(fault.reason)
            tag("p", f"{fault.path.name}: {reason.replace(f'{tray.folder}/', '')}.", "note bad", role="alert")
        recordings = [recording for stream in plan.streams for recording in stream]
        places = [(one, one.place.at(one.start_ms)) for one in recordings]
        self._atlas.show(
            "start", [Pin(at=(at.lat, at.lon), glyph="▶", label=one.path.name) for one, at in places], True
        )
        for one, at in places:
            with tag("div", classes="note"):
                tag("h3", f"{one.path.name}, {times.duration(one.duration_ms / 1000)}, camera {one.camera}")
                start = times.shown(one.start_ms, self._zone.value or "UTC")
                tag("p", f"Starts {start}, by {_FIELDS.get(one.start_from, one.start_from)}.")
                tag("p", f"At {at.lat:.5f}, {at.lon:.5f}, by {_FIELDS.get(one.place_from, one.place_from)}.")
                for note in one.notes:
                    tag("p", sentence(_with_fields(note).replace(f"{tray.folder}/", "")), "note warn")
        if recordings:
            label = "Find its vehicles" if not plan.unreadable else "Go on with the others"
            ui.button(label, on_click=lambda: self._send(tray, plan.streams, analyse=True))
            only = ui.button(
                "Only keep it, for a task", on_click=lambda: self._send(tray, plan.streams, False)
            )
            only.props("outline")

    async def _options(self, file_name: str) -> PlanOptions:
        zone, camera = (
            (self._zone.value or "UTC").strip(),
            check_id((self._camera.value or file_name).strip()),
        )
        return PlanOptions(
            camera=camera,
            at=parse_position(self._position.value) if self._position.value else None,
            start_ms=times.read(self._start.value, zone) if self._start.value else None,
            zone=parse_zone(zone),
            cameras={camera: Camera(at=(await self._registered()).get(camera))},
            assume=frozenset(self._assume.value or ()),
        )

    def _send(self, tray: Tray, streams: Sequence[Sequence[Recording]], analyse: bool) -> None:
        if tray is self._tray:
            new = [uploads.Upload(one, analyse, bool(self._keep.value) or not analyse) for one in streams]
            uploads.start(self._visit, tray, new, bool(self._private.value))
            self._tray, self._is_received = None, False
            self._chooser.run_method("clear")
            self._start.value = ""
            self._outcome.clear()

    async def _follow(self) -> None:
        known = uploads.uploads_of(self._visit)
        with suppress(InputError, UnavailableError):
            for upload in list(known):
                await upload.follow(self._visit)
        if (drawn := [(u.stream, u.sent, u.analysed, u.is_done, u.fault) for u in known]) != self._drawn:
            self._drawn = drawn
            with self._progress.clear():
                for upload in known:
                    _item(upload, self._visit.zone)


def _advice(reason: str) -> str:
    if ": probably " in reason:  # A clock that does not fit its track.
        return _with_fields(reason.rpartition(". Otherwise")[0])
    return next((advice for sign, advice in _ADVICE.items() if sign in reason), reason)


def _with_fields(text: str) -> str:
    return text.replace("--assume", "the assumption").replace("--timezone", "the time zone")


def _item(upload: uploads.Upload, zone: str) -> None:
    first, last = upload.recordings[0], upload.recordings[-1]
    with tag("li"), tag("div", classes="stack"):
        with tag("div", classes="heading"):
            tag("b", first.path.name if first is last else f"{first.path.name} to {last.path.name}", "grow")
            if upload.fault or upload.is_done:
                badge(*(("failed", "bad") if upload.fault else ("done", "good")))
        if upload.fault:
            tag("p", f"{sentence(upload.fault)} Then choose it again.", "note bad", role="alert")
        elif upload.is_done:
            period = {"from": times.typed(first.start_ms, zone), "to": times.typed(last.end_ms + 1000, zone)}
            if upload.analyse:
                asked = {"camera": first.camera, **period, "tz": zone}
                link("See its vehicles", f"/search?{urlencode(asked)}")
            if upload.keep:
                link(
                    "Start a task on it",
                    f"/tasks?{urlencode([('upload', one.id) for one in upload.recordings])}",
                )
        else:
            step, share = (
                ("Finding vehicles", upload.analysed) if upload.stream else ("Handing it over", upload.sent)
            )
            tag("small", f"{step}: {share:.0%}. You can leave this page.")
            tag("progress", aria_label=step, value=share).style("width: 100%")
