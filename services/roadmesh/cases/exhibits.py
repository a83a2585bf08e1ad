"""Gathers the evidence of one sighting or alert, and notes what is missing and why."""

from collections.abc import Iterator, Sequence

from roadmesh.access.gate import Gate
from roadmesh.cases.manifest import ClipFile, Correction, Exhibit, Picture, Source, StageVersion
from roadmesh.cases.selection import Selection
from roadmesh.config import Config
from roadmesh.domain.alerts import alert_row
from roadmesh.domain.errors import InputError
from roadmesh.domain.sighting import Sighting, sighting_row
from roadmesh.domain.times import format_time
from roadmesh.privacy.holds import Holds
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.feedback import corrections
from roadmesh.store.ledger import Entry, uncorrected
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.stored_video_pb2 import Tape
from roadmesh.video import files, pictures, provenance
from roadmesh.video.clips import Clip, Cutter
from roadmesh.video.moments import LONGEST_STAY_MS, Around, Footage, Moment, locate
from roadmesh.video.reader import Reader, is_file
from roadmesh.video.vault import Vault

Files = Iterator[tuple[str, bytes]]
"""Each with its name in the bundle."""
_VIDEO = "clip and full frames"
_CORRECTABLE = ("plate", "confidence", "color", "label")


class Collector:
    """It fills an exhibit while its files are read."""

    def __init__(self, store: Store, config: Config, gate: Gate, chosen: Selection, around: Around) -> None:
        self._store, self._chosen, self._around, self._earliest_ms = store, chosen, around, gate.earliest_ms()
        self._kept = Reader(Vault(store.shelves, config), gate.hidden())
        self._held = Reader(Vault(store.shelves, config, chosen.hold))

    def sighting(self, one: Sighting, exhibit: Exhibit) -> Files:
        store, is_held = self._store, one.id in self._chosen.held
        exhibit.sighting = sighting_row(one)
        self._corrections(one, exhibit)
        if not one.lineage:
            exhibit.sources = [
                Source(camera=one.camera or "", recording=one.recording, name=one.source or None)
            ]
            exhibit.lacks("pictures and video", "the sighting was imported, and not seen in video")
            return
        holds, hold = Holds(store), self._chosen.hold
        if crop := holds.crop(hold, one.id) if is_held else store.crop(one.id):
            yield _picture(exhibit, exhibit.crops, "crop", crop)
        else:
            exhibit.lacks("crop", "none was stored with the sighting")
        exhibit.held_alerts = [row for row in self._chosen.held_alerts if row["sighting"] == one.id]
        for row in exhibit.held_alerts:
            if crop := holds.crop(hold, str(row["id"])):
                yield _picture(exhibit, exhibit.crops, "crop", crop)
        exhibit.stages = [StageVersion(**note.model_dump()) for note in provenance.of_sighting(store, one)]
        if not exhibit.stages:
            exhibit.lacks("stage and model versions", "the release that made the sighting did not note them")
        if one.last_seen_ms - one.time_ms > LONGEST_STAY_MS:
            exhibit.lacks(
                "some video", f"a clip shows only the first {LONGEST_STAY_MS // 1000} s of a longer stay"
            )
        yield from self._video(Moment.of_sighting(one), exhibit, is_held)
        if all(source.recording != one.recording for source in exhibit.sources):
            exhibit.sources.append(
                Source(camera=one.camera or "", recording=one.recording, name=one.source or None)
            )
        if any(source.name and not source.sha256 for source in exhibit.sources):
            exhibit.lacks("the source file's hash", "it is noted only when a file's video is kept")

    def alert(self, one: Alert, exhibit: Exhibit) -> Files:
        exhibit.alert = alert_row(one)
        for index, seen in enumerate(one.objects):
            if crop := AlertLog(self._store).crop(one, index):
                yield _picture(exhibit, exhibit.crops, "crop", crop)
            if seen.sighting and seen.sighting not in self._chosen.sightings:
                exhibit.lacks(
                    "a vehicle's sighting", "it is not stored yet, has gone, or became part of another"
                )
        yield from self._video(Moment.of_alert(one), exhibit, is_held=False)

    def _corrections(self, one: Sighting, exhibit: Exhibit) -> None:
        exhibit.corrections = list(map(_correction, corrections(self._store, one.id)))
        if one.corrected:
            original = sighting_row(uncorrected(one))
            exhibit.as_analysed = {name: original[name] for name in _CORRECTABLE}
            if not exhibit.corrections:
                exhibit.lacks(
                    "who corrected it, and when", "that went with the sighting that the hold copied"
                )

    def _video(self, moment: Moment, exhibit: Exhibit, is_held: bool) -> Files:
        readers = (self._kept, self._held) if is_held else (self._kept,)
        located = [(locate(one, moment, self._around, self._earliest_ms), one.vault) for one in readers]
        footage, vault = max(
            located, key=lambda pair: (len(pair[0].found), pair[1].is_held and bool(pair[0].found))
        )
        if not footage.found:
            exhibit.lacks(_VIDEO, footage.absence)
            return
        at_ms, cutter = footage.moment_ms, Cutter(vault, footage)
        for clip in cutter:
            for time_ms, jpeg in pictures.frames_at(
                clip, [at_ms + moment.length_ms * n // 2 for n in range(3)]
            ):
                yield _picture(exhibit, exhibit.frames, "frame", jpeg, time_ms + moment.time_ms - at_ms)
            try:
                yield _clip(exhibit, clip, footage)
            except InputError as error:
                exhibit.lacks("clip", str(error))
            exhibit.sources += [one for one in map(_source, clip.tapes) if one not in exhibit.sources]
        for note in cutter.notes():
            exhibit.lacks("some video", note)
        if not exhibit.frames:
            exhibit.lacks("full frames", "no picture of that moment could be decoded")


def _picture(
    exhibit: Exhibit, listed: list[Picture], kind: str, jpeg: bytes, time_ms: int | None = None
) -> tuple[str, bytes]:
    name = _name(exhibit, kind, listed, "jpg")
    listed.append(Picture(file=name, time=None if time_ms is None else format_time(time_ms)))
    return name, jpeg


def _clip(exhibit: Exhibit, clip: Clip, footage: Footage) -> tuple[str, bytes]:
    file, ahead_ms, first = files.muxed(clip), footage.moment.time_ms - footage.moment_ms, clip.tapes[0]
    described = ClipFile(
        file=_name(exhibit, "clip", exhibit.clips, file.container.suffix),
        start=format_time(clip.from_ms + ahead_ms),
        end=format_time(clip.to_ms + ahead_ms),
        moment_s=clip.offset_ms(footage.moment_ms) / 1000,
        codec=files.codec_of(clip),
        frames=len(clip.packets),
        recordings=list(dict.fromkeys(tape.recording for tape in clip.tapes)),
        source_offset_s=(clip.from_ms - first.start_ms) / 1000 if is_file(first) else None,
    )
    exhibit.clips.append(described)
    return described.file, file.content


def _name(exhibit: Exhibit, kind: str, earlier: Sequence[object], suffix: str) -> str:
    """Nothing of a user's is in it."""
    return f"{exhibit.number:04}/{kind}-{len(earlier) + 1}.{suffix}"


def _source(tape: Tape) -> Source:
    file = tape.file
    return Source(
        camera=tape.camera,
        recording=tape.recording,
        name=tape.name or None,
        sha256=file.sha256 or None,
        size_bytes=file.size_bytes or None,
    )


def _correction(entry: Entry) -> Correction:
    return Correction(
        field=entry.kind,
        before=entry.before,
        after=entry.after,
        user=entry.made.user,
        time=format_time(entry.made.time_ms),
        reason=entry.made.reason or None,
        undone_by=entry.undone.user if entry.undone else None,
        undone=format_time(entry.undone.time_ms) if entry.undone else None,
    )
