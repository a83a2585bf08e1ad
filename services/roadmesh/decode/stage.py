"""Segments in, sampled frames out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from prometheus_client import Counter

from roadmesh.config.masks import Masks
from roadmesh.decode.damage import DamageReport
from roadmesh.decode.decoder import Decoder
from roadmesh.decode.intervals import IntervalDecoder
from roadmesh.decode.masking import Masker
from roadmesh.decode.motion import THUMBNAIL_SIDE, changes, to_grey, view_change
from roadmesh.decode.picture import Converter, CorruptSegmentError, Picture, fitted
from roadmesh.decode.quiet import Quiet
from roadmesh.domain.arrays import DeviceFrame, gpu_faults, on_host
from roadmesh.domain.boxes import Image
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import FRAME_INFO, FRAMES, SEGMENTS, Record
from roadmesh.v1 import records_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.decode.dali import Dali

_FIRST_FRAMES = 3
_GAP_MS = 3000
# A live stream whose key frames are further apart than this resumes at its next one, after a gap.
_LONGEST_REPLAY_MS = 120_000
# A frame up to this share of an interval early still fills it, so jitter does not skip a sample.
_EARLY = 0.1
# How much of the judgement that the view moves rests on the latest frame.
_VIEW_WEIGHT = 0.25

_UNSAMPLED = Counter("roadmesh_unsampled_frames", "Frames that decode skipped to keep to sample_fps.")


class _Progress(State):
    first_ms: int | None = None
    decoded_ms: int | None = None
    """No frame may follow at or before this time."""
    in_gap: bool = False
    """A gap has been reported, and no picture has come since."""
    slot: int = -1
    analysed_ms: int = 0
    thumbnail: bytes = b""
    """Of the last analysed frame."""
    size: tuple[int, int] = (0, 0)
    view_moving: float | None = None
    """The recent share of frames in which the background moved."""
    quiet: Quiet = Quiet()


class DecodeStage(Stage):
    name = "decode"
    version = 4
    inputs = (SEGMENTS,)
    outputs = (FRAME_INFO, FRAMES)

    def __init__(
        self, sample_fps: float, xp: Any = np, dali: "Dali | None" = None, keen: bool = False
    ) -> None:
        """`xp` is the module that holds the frames, numpy or cupy. Without `dali`, PyAV decodes.

        A `keen` stage takes the least change for motion, as that of a far vehicle in a large frame is.
        """
        self._keen = keen
        self._sample_fps, self._xp, self._dali = float(sample_fps), xp, dali
        self._state = _Progress()
        self._decoder: Decoder | IntervalDecoder | None = None
        self._key_frames: list[tuple[int, int]] = []  # The time and offset of segments to resume from.
        # A call that raises has no output, so what a corrupt segment cuts off waits for the next call.
        self._held: list[Picture] = []
        self._corrupt_ms: int | None = None
        self._damage = DamageReport()
        self._to_bgr, self._to_thumbnail = Converter("bgr24"), Converter("gray", THUMBNAIL_SIDE)
        self._masked, self._saves_thumbnail = Masker(), True

    def conceal(self, masks: Masks, count_only: bool) -> None:
        """Call it before the first moment."""
        self._masked, self._saves_thumbnail = Masker(masks), not count_only
        self.logs_video = not (masks or count_only)

    def parameters(self) -> Mapping[str, object]:
        decoder = "dali" if self._dali else "pyav"
        masks = {"masks": self._masked.masks} if self._masked.masks else {}
        sampling = {"sample_fps": self._sample_fps, "keen": self._keen}
        return {**sampling, "decoder": decoder, "arrays": self._xp.__name__, **masks}

    def process(self, moments: Sequence[Moment]) -> Iterator[Record[Any]]:
        for moment in moments:
            for record in moment.data(SEGMENTS):
                yield from self._segment(record)
            if moment.is_signal:
                self._drop_decoder()
                self._key_frames = []  # Markers are not replayed, so a replay must not cross one.
                yield from self._catch_up(moment.time_ms)
                self._damage.close()
                yield from self._gap(moment.time_ms) if moment.is_last else self._silence(moment.time_ms)

    def snapshot(self) -> bytes:
        unseen = {} if self._saves_thumbnail else {"thumbnail": b"", "size": (0, 0)}
        return self._state.model_copy(update=unseen).dump()

    def restore(self, snapshot: bytes) -> None:
        self._state = _Progress.load(snapshot)

    def replay_from(self) -> int | None:
        return self._key_frames[0][1] if self._key_frames else None

    def _segment(self, record: Record[pb.SegmentRecord]) -> Iterator[Record[Any]]:
        segment, place = record.value, (record.time_ms, record.offset)
        if not segment.packets:
            raise CorruptSegmentError("it has no packets")
        if not segment.origin.name:
            self._key_frames = [key for key in self._key_frames if place[0] - key[0] < _LONGEST_REPLAY_MS]
        if self._decoder and not self._decoder.continues_with(segment):
            self._drop_decoder()
        is_new = self._decoder is None
        try:
            self._decoder = self._decoder or self._open(segment)
            pictures = self._decoder.decode(segment)
        except Exception:
            self._drop_decoder()
            self._key_frames = self._key_frames or [place]
            self._corrupt_ms = self._corrupt_ms or segment.time_ms
            raise
        if is_new:
            self._key_frames = [place]
        elif any(packet.key_frame for packet in segment.packets):
            self._key_frames.append(place)
        yield from self._catch_up(segment.time_ms)
        yield from self._sample(pictures)
        decoded_ms = self._state.decoded_ms
        # One key frame is not always enough: after it, an open GOP or intra refresh needs earlier frames.
        while decoded_ms is not None and len(self._key_frames) > 2 and self._key_frames[2][0] <= decoded_ms:
            del self._key_frames[0]

    def _open(self, first: pb.SegmentRecord) -> Decoder | IntervalDecoder:
        return IntervalDecoder(self._dali, first, self._sampled) if self._dali else Decoder(first)

    def _drop_decoder(self) -> None:
        decoder, self._decoder = self._decoder, None
        self._held += decoder.flush() if decoder else ()
        if isinstance(decoder, IntervalDecoder):  # It loses seconds at a time, too much to pass over.
            self._corrupt_ms = self._corrupt_ms or decoder.lost_ms

    def _catch_up(self, now_ms: int) -> Iterator[Record[Any]]:
        held, corrupt_ms, self._held, self._corrupt_ms = self._held, self._corrupt_ms, [], None
        yield from self._sample(held)
        if corrupt_ms is None:
            return
        before_ms = self._state.decoded_ms
        from_ms = corrupt_ms if before_ms is None else before_ms + 1
        if 0 < from_ms < now_ms:
            yield from self._gap_from(from_ms)

    def _sample(self, pictures: Iterable[Picture]) -> Iterator[Record[Any]]:
        state = self._state
        for picture in pictures:
            if state.decoded_ms is not None and picture.time_ms <= state.decoded_ms:
                continue  # Replayed after a restart, or repeated where two files overlap.
            self._damage.see(picture)
            yield from self._gap(picture.time_ms, picture.lost_ms)
            state.decoded_ms, state.in_gap = picture.time_ms, False
            state.first_ms = picture.time_ms if state.first_ms is None else state.first_ms
            if (slot := self._slot(picture.time_ms - state.first_ms)) > state.slot:
                state.slot = slot
                with gpu_faults():
                    yield from self._frame(picture)
            else:
                _UNSAMPLED.inc()

    def _sampled(self, times_ms: Sequence[int]) -> list[int]:
        """Which `_sample` will take, if pictures of these times come next."""
        state, firsts = self._state, dict[int, int]()
        new_ms = [ms for ms in times_ms if state.decoded_ms is None or ms > state.decoded_ms]
        for time_ms in new_ms:
            first_ms = new_ms[0] if state.first_ms is None else state.first_ms
            firsts.setdefault(self._slot(time_ms - first_ms), time_ms)
        return [time_ms for slot, time_ms in firsts.items() if slot > state.slot]

    def _slot(self, since_first_ms: int) -> int:
        return int(since_first_ms * self._sample_fps / 1000 + _EARLY)

    def _gap(self, until_ms: int, lost_ms: int | None = None) -> Iterator[Record[Any]]:
        """For a long silence, or for damage that lasts a sampling interval."""
        before_ms, interval_ms = self._state.decoded_ms, 1000 / self._sample_fps
        if before_ms is not None and until_ms - before_ms > max(_GAP_MS, 2 * interval_ms):
            yield from self._gap_from(before_ms + 1)
        elif lost_ms is not None:
            from_ms = lost_ms if before_ms is None else max(lost_ms, before_ms + 1)
            if until_ms - from_ms >= interval_ms:
                yield from self._gap_from(from_ms)

    def _silence(self, until_ms: int) -> Iterator[Record[Any]]:
        before_ms = self._state.decoded_ms
        if before_ms is None or before_ms < until_ms:
            yield from self._gap_from(until_ms if before_ms is None else before_ms + 1)
            self._state.decoded_ms = until_ms

    def _gap_from(self, from_ms: int) -> Iterator[Record[Any]]:
        if not self._state.in_gap:
            self._state.decoded_ms, self._state.in_gap = from_ms, True
            for topic in self.outputs:
                yield topic.end_of_frame(from_ms, pb.FRAME_STATUS_GAP)

    def _frame(self, picture: Picture) -> Iterator[Record[Any]]:
        state, (held, thumbnail) = self._state, self._look(picture)
        status, motion = pb.FRAME_STATUS_ANALYSED, []
        if picture.size == state.size:
            before = np.frombuffer(state.thumbnail, np.uint8).reshape(thumbnail.shape)
            if self._has_moved(before, thumbnail, picture.time_ms):
                motion = self._follow_view(before, on_host(thumbnail), max(picture.size) / THUMBNAIL_SIDE)
            else:
                self._note_view(moved=False)
                # It takes more than one look to be sure of a car that is parked from the start.
                if state.slot >= _FIRST_FRAMES and not state.quiet.is_due(picture.time_ms, state.analysed_ms):
                    status = pb.FRAME_STATUS_UNCHANGED
        else:
            state.quiet = Quiet(moved_ms=picture.time_ms)
            if all(state.size):  # The same view at another resolution, so tracks are carried over.
                motion = [picture.size[0] / state.size[0], 0, 0, 0, picture.size[1] / state.size[1], 0]
        yield FRAME_INFO.end_of_frame(
            picture.time_ms,
            status,
            columns=picture.size[0],
            rows=picture.size[1],
            position=picture.position,
            origin=picture.origin,
            view_motion=motion,
            view_moving=(state.view_moving or 0) > 0.5,
        )
        frame = FRAMES.end_of_frame(picture.time_ms, status)
        if status == pb.FRAME_STATUS_ANALYSED:
            state.thumbnail, state.size = on_host(thumbnail).tobytes(), picture.size
            state.analysed_ms = picture.time_ms
            frame = replace(frame, pixels=held or self._masked(self._to_bgr(picture)))
        yield frame

    def _has_moved(self, before: Image, after: Image, time_ms: int) -> bool:
        changed, state = changes(self._xp.asarray(before), after, self._keen), self._state
        if changed is None or not state.quiet.is_tick(changed, time_ms, 1000 / self._sample_fps):
            return changed is not None
        left, top, right, bottom = state.quiet.spot
        (ticked := before.copy())[top:bottom, left:right] = on_host(after[top:bottom, left:right])
        state.thumbnail = ticked.tobytes()
        return False

    def _look(self, picture: Picture) -> tuple[Any, Image]:
        """Its DeviceFrame, unless it is PyAV's and stays on the host, and its thumbnail."""
        frame = picture.frame
        if not isinstance(frame, DeviceFrame):
            if self._xp is np:
                return None, self._masked(self._to_thumbnail(picture))
            frame = DeviceFrame(self._xp.asarray(self._to_bgr(picture)))
        frame = replace(frame, array=self._masked(frame.array))
        return frame, to_grey(frame.resized(fitted(picture.size, THUMBNAIL_SIDE)))

    def _follow_view(self, before: Image, after: Image, scale: float) -> list[float]:
        moved, matrix = view_change(before, after)
        self._note_view(moved)
        return [] if matrix is None else (matrix * [1, 1, scale]).ravel().tolist()

    def _note_view(self, moved: bool) -> None:
        share = self._state.view_moving
        self._state.view_moving = float(moved) if share is None else share + _VIEW_WEIGHT * (moved - share)
