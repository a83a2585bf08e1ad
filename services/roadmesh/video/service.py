"""VideoService."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from grpc import ServicerContext

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.grants import Source
from roadmesh.config import Config
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.period import ALWAYS
from roadmesh.rpc.messages import from_period, pages
from roadmesh.rpc.seats import Limits, Seats
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.results import Results
from roadmesh.store.rules import check_not_removed
from roadmesh.store.search import Search
from roadmesh.v1 import video_pb2 as pb
from roadmesh.v1.video_pb2_grpc import VideoServiceServicer
from roadmesh.video.allowance import spend
from roadmesh.video.clips import Clip, Cutter
from roadmesh.video.listing import listed
from roadmesh.video.moments import Around, Footage, Moment, locate
from roadmesh.video.policy import concealment, upload_ms
from roadmesh.video.reader import Reader
from roadmesh.video.subjects import around_of, named_alert, named_sighting
from roadmesh.video.vault import Vault, check_room

if TYPE_CHECKING:
    from roadmesh.video.files import VideoFile

_LONGEST_PERIOD_H = 6
_LONGEST_PLAYED_MS = 300_000
_PART_BYTES = 256 * 1024
_CLIPS_AT_ONCE = Limits("clips", for_one=8, for_all=16)  # Each is held in memory, and may be encoded.


class VideoService(VideoServiceServicer):
    def __init__(self, store: Store, registry: Registry | None, config: Config) -> None:
        """A command needs no registry, since its user is an admin."""
        self._store, self._registry, self._config = store, registry, config
        self._gate, self._vault = Gate(store, config), Vault(store.shelves, config)
        self._seats = Seats(_CLIPS_AT_ONCE)

    def ListVideo(
        self, request: pb.ListVideoRequest, context: ServicerContext
    ) -> Iterator[pb.ListVideoResponse]:
        allowed = self._gate.narrow(Search(period=from_period(request.period)))
        reader = Reader(self._vault, allowed.hidden)
        cameras = [one for one in self._vault.cameras() if request.camera in ("", one)]
        for page in pages(row for camera in cameras for row in listed(reader, camera, allowed.period)):
            yield pb.ListVideoResponse(video=page)

    def KeepVideo(
        self, request_iterator: Iterator[pb.KeepVideoRequest], context: ServicerContext
    ) -> pb.KeepVideoResponse:
        from roadmesh.video.uploads import Upload, check_header

        check_header(header := next(request_iterator, pb.KeepVideoRequest()).header)
        camera, claims = header.camera, self._gate.claims
        is_known = (
            bool(self._registry and camera in self._registry.cameras()) or camera in self._vault.cameras()
        )
        claims.camera(camera, registered=is_known, unlisted=header.private and not is_known)
        if not (keep_ms := upload_ms(self._config, camera)):
            raise InputError(
                f"no video is kept: {concealment(self._config, camera) or 'video.upload_days is 0'}"
            )
        check_room(self._config)
        claims.hold(Source("camera", camera))
        for one in header.recordings:
            check_not_removed(self._store.shelves, one.id)
            claims.recording(one.id, one.name[:200], header.private, camera)
            claims.hold(Source("recording", one.id))
        terms = {
            "camera": camera,
            "recordings": [one.id for one in header.recordings],
            "private": header.private,
        }
        self._gate.audit("keep_video", terms, needs_purpose=False)
        upload = Upload(self._vault, header, keep_ms, partial(spend, self._store.shelves, self._config))
        upload.take(request.segment for request in request_iterator)
        return pb.KeepVideoResponse(missing=upload.missing)

    def GetClip(self, request: pb.GetClipRequest, context: ServicerContext) -> Iterator[pb.GetClipResponse]:
        with self._seats.take(caller.get()):
            yield from self._clips(request)

    def _clips(self, request: pb.GetClipRequest) -> Iterator[pb.GetClipResponse]:
        around = around_of(request)
        self._gate.audit("clip", request)
        moment, reader = self._moment(request), Reader(self._vault, self._gate.hidden())
        footage = locate(reader, moment, Around(0, 0) if request.camera else around, self._gate.earliest_ms())
        cutter, description = Cutter(self._vault, footage), None
        clips: Iterator[Clip] = iter(cutter)
        is_long = footage.period.to_ms - footage.period.from_ms > _LONGEST_PLAYED_MS
        if is_long and (request.playable or request.only_moment):
            raise InputError(f"a player is given at most {_LONGEST_PLAYED_MS // 60_000} minutes at once")
        if request.only_moment:
            nearest = sorted(cutter, key=lambda clip: max(footage.moment_ms - clip.to_ms + 1, 0))
            clips = iter(nearest[:1])
        for clip in clips:
            file, description = _file(clip, footage, list(request.playable))
            yield pb.GetClipResponse(clip=description)
            for start in range(0, len(file.content), _PART_BYTES):
                yield pb.GetClipResponse(data=file.content[start : start + _PART_BYTES])
        if description is None:
            cause = footage.absence or next(iter(cutter.notes()), "it has no key frame to begin with")
            raise NotFoundError(f"no video is kept: {cause}")
        yield pb.GetClipResponse(notes=cutter.notes())

    def RemoveVideo(self, request: pb.RemoveVideoRequest, context: ServicerContext) -> pb.RemoveVideoResponse:
        period, vault, removed = from_period(request.period), self._vault, pb.RemoveVideoResponse()
        if not check_name(request.recording or request.camera, "a camera or a recording"):
            raise InputError("name a recording or a camera")
        self._gate.check_manages(request.camera or None, request.recording or None)
        self._gate.audit("remove_video" + " (dry run)" * request.dry_run, request, needs_purpose=False)
        hidden = self._gate.hidden().recordings
        for camera in [request.camera] if request.camera else vault.cameras():
            for tape in vault.tapes(camera, request.recording or None):
                pieces = [] if tape.recording in hidden else vault.pieces(tape)
                gone = [one for one in pieces if one.from_ms < period.to_ms and period.from_ms < one.to_ms]
                removed.duration_ms += sum(one.to_ms - one.from_ms for one in gone)
                removed.size_bytes += sum(one.size_bytes for one in gone)
                if gone and not request.dry_run:
                    vault.drop(tape, gone)
                    if tape.complete and gone == pieces:
                        vault.remove(tape)
        is_whole = request.recording and period == ALWAYS and not request.dry_run
        if is_whole and self._store.run_of(request.recording) is None:  # `amend` does not know it.
            Results(self._store.shelves, self._config).remove_recording(request.recording)
        return removed

    def _moment(self, request: pb.GetClipRequest) -> Moment:
        if request.sighting_id:
            sighting = named_sighting(self._store, self._gate, request.sighting_id)
            if not sighting.lineage:
                raise NotFoundError("no video is kept: the sighting was imported, and not seen in video")
            return Moment.of_sighting(sighting)
        if request.alert_id:
            return Moment.of_alert(named_alert(self._store, self._gate, request.alert_id))
        period = from_period(request.period)
        if not request.camera or ALWAYS.from_ms == period.from_ms or ALWAYS.to_ms == period.to_ms:
            raise InputError("name a sighting, an alert, or a camera with both ends of a period")
        if not 0 < period.to_ms - period.from_ms <= _LONGEST_PERIOD_H * 3_600_000 or period.from_ms < 0:
            raise InputError(
                f"a clip's period must not be empty, and may be at most {_LONGEST_PERIOD_H} hours"
            )
        if check_name(request.camera, "a camera's id") in self._gate.hidden().cameras:
            raise NotFoundError(f"no video is kept of camera {request.camera!r} that you may see")
        return Moment(request.camera, period.from_ms, period.to_ms - period.from_ms)


def _file(clip: Clip, footage: Footage, playable: list[str]) -> tuple["VideoFile", pb.Clip]:
    from roadmesh.video import files, pictures  # FFmpeg is slow to import, and a list needs none.

    ahead_ms = footage.moment.time_ms - footage.moment_ms
    re_encoded = bool(playable) and not files.plays_in(clip, playable)
    file = pictures.viewing_copy(clip, playable) if re_encoded else files.muxed(clip)
    return file, pb.Clip(
        camera=footage.moment.camera,
        from_ms=clip.from_ms + ahead_ms,
        to_ms=clip.to_ms + ahead_ms,
        moment_offset_ms=clip.offset_ms(footage.moment_ms),
        moment_ms=footage.moment.time_ms,
        codec=files.codec_of(clip),
        suffix=file.container.suffix,
        media_type=file.container.media_type,
        re_encoded=re_encoded,
    )
