"""FeedbackService."""

from collections.abc import Iterator
from dataclasses import replace

from grpc import ServicerContext

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.grants import Grant, Source
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time, now_ms
from roadmesh.feedback import messages, standing, values
from roadmesh.feedback.book import Book
from roadmesh.feedback.exporting import training_files
from roadmesh.privacy.archive import zipped
from roadmesh.privacy.corrections import settle
from roadmesh.rpc.messages import from_period, pages, to_sighting
from roadmesh.runtime.disk import Disk
from roadmesh.store import Store
from roadmesh.store.feedback import Ledgers
from roadmesh.store.ledger import COUNTED, Entry, Kind, Ledger, Signature, uncorrected
from roadmesh.store.rules import Rules
from roadmesh.v1 import feedback_pb2 as pb
from roadmesh.v1.feedback_pb2_grpc import FeedbackServiceServicer

_MAX_ID_CHARS = 256


class FeedbackService(FeedbackServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._gate = Gate(store, config)
        self._ledgers = Ledgers(store.shelves)
        self._book = Book(store)
        self._rules = Rules(store.shelves)

    def GetFeedback(self, request: pb.GetFeedbackRequest, context: ServicerContext) -> pb.GetFeedbackResponse:
        sighting = self._seen(request.sighting_id)
        self._gate.audit("read feedback", request, _plates(sighting))
        entries, count_only = [], self._config.counts_only(sighting.camera)
        if ledger := self._ledger(sighting):
            sighting = settle(self._store, self._config, ledger, sighting)
            own = (one for one in ledger.entries if not one.other and (one.kind in COUNTED or not count_only))
            entries += [messages.to_entry(ledger, one) for one in own]
            entries += [
                messages.to_entry(home, one, sighting.id)
                for other, home, one in self._ledgers.judgements(sighting.id)
                if (partner := self._find(other)) and self._ledger(partner)
            ]
        return pb.GetFeedbackResponse(
            sighting=to_sighting(sighting),
            entries=sorted(entries, key=lambda one: one.made.time_ms),
            may_correct=self._may_correct(sighting),
            count_only=count_only,
        )

    def Correct(self, request: pb.CorrectRequest, context: ServicerContext) -> pb.CorrectResponse:
        made = _signed(request.reason)
        checks = {"plate": values.plate, "color": values.color, "label": values.label}
        asked: dict[Kind, str] = {
            kind: checks[kind](getattr(request, kind))
            for kind in ("plate", "color", "label")
            if request.HasField(kind)
        }
        if not (asked or request.HasField("box")):
            raise InputError("say what to correct: the plate, the colour, the type or the box")
        sighting = self._seen(request.sighting_id)
        if not self._may_correct(sighting):
            raise DeniedError("only its source's owner, those it is granted to, and admins may correct it")
        if "plate" in asked or request.HasField("box"):
            self._check_not_counted(sighting)
        entries, picture = [Entry(kind=kind, after=value, made=made) for kind, value in asked.items()], b""
        if request.HasField("box"):
            drawn, picture = values.drawn(request.box, self._picture(sighting, request.box))
            entries.append(Entry(kind="box", after=values.box_text(drawn.box), drawn=drawn, made=made))
            Disk.of(self._config).check()
        plate = asked.get("plate") or None
        terms = {"sighting_id": sighting.id, "reason": made.reason}
        terms |= {f"{kind} before": getattr(sighting, kind) for kind in asked}
        terms |= {one.kind: one.after for one in entries}
        # An erased plate must not come back by way of the audit log either.
        if plate and self._rules.refresh().applied_to(replace(sighting, plate=plate)) is None:
            self._gate.audit("correct refused", {"sighting_id": sighting.id})
            raise DeniedError("that plate was erased, so no sighting from before then can be given it")
        self._gate.audit("correct", terms, _plates(sighting, plate))
        ledger = self._book.correct(sighting, entries, picture)
        return pb.CorrectResponse(
            sighting=to_sighting(self._seen(sighting.id)),
            entries=[
                messages.to_entry(ledger, now) for one in entries if (now := ledger.correction(one.kind))
            ],
        )

    def Judge(self, request: pb.JudgeRequest, context: ServicerContext) -> pb.JudgeResponse:
        made = _signed(request.reason)
        if not request.HasField("same"):
            raise InputError("say whether the two are the same vehicle")
        pair = self._seen(request.sighting_id), self._seen(request.candidate_id)
        if pair[0].id == pair[1].id:
            raise InputError("a verdict is on two different sightings")
        for one in pair:
            self._check_not_counted(one)
        self._gate.audit(
            "confirm" if request.same else "reject", request, [*_plates(pair[0]), *_plates(pair[1])]
        )
        ledger, entry = self._book.judge(*pair, request.same, made)
        return pb.JudgeResponse(entry=messages.to_entry(ledger, entry, pair[0].id))

    def Undo(self, request: pb.UndoRequest, context: ServicerContext) -> pb.UndoResponse:
        undone, who = _signed(request.reason), caller.get()
        sighting, entry = self._entry(request.entry_id)
        manages = who.is_admin or any(grant.is_managed_by(who) for grant in self._owned(sighting))
        if not (manages or (entry.made.user == who.name and (entry.other or self._may_correct(sighting)))):
            raise DeniedError("only its author, the source's owner or an admin may undo it")
        self._gate.audit("undo feedback", request, _plates(sighting))
        ledger = self._book.undo(sighting, entry.number, undone)
        entry = next((one for one in ledger.entries if one.number == entry.number), entry)
        return pb.UndoResponse(
            entry=messages.to_entry(ledger, entry), sighting=to_sighting(self._seen(sighting.id))
        )

    def ListFeedback(
        self, request: pb.ListFeedbackRequest, context: ServicerContext
    ) -> Iterator[pb.ListFeedbackResponse]:
        period = from_period(request.period)
        self._gate.audit("list feedback", request)
        found = [
            (ledger, one)
            for _, ledger in standing.gather(self._store, self._config, self._gate.may_see).values()
            for one in ledger.entries
            if request.user in ("", one.made.user) and period.from_ms <= one.made.time_ms < period.to_ms
        ]
        found.sort(key=lambda item: (item[1].made.time_ms, item[1].number), reverse=True)
        for page in pages(found[: request.limit or None]):
            yield pb.ListFeedbackResponse(entries=[messages.to_entry(*item) for item in page])

    def GetPicture(self, request: pb.GetPictureRequest, context: ServicerContext) -> pb.GetPictureResponse:
        sighting = self._seen(request.sighting_id)
        self._check_not_counted(sighting)
        self._gate.audit("picture", request, _plates(sighting))
        reply = pb.GetPictureResponse(jpeg=self._picture(sighting, request))
        entry = ledger.correction("box") if (ledger := self._ledger(sighting)) else None
        if entry and (drawn := entry.drawn) and drawn.frame_ms == _frame_ms(request):
            # A later revision may have brought another crop.
            is_stale = drawn.frame_ms is None and self._ledgers.picture(sighting.id, drawn) != reply.jpeg
            if not is_stale:
                reply.box.CopyFrom(messages.to_box(drawn))
        return reply

    def ExportTrainingSet(
        self, request: pb.ExportTrainingSetRequest, context: ServicerContext
    ) -> Iterator[pb.ExportTrainingSetResponse]:
        self._gate.audit("export training set", request)
        said = standing.gather(self._store, self._config, self._gate.may_see)
        for part in zipped(training_files(self._store, self._config, said)):
            yield pb.ExportTrainingSetResponse(data=part)

    def _find(self, sighting_id: str) -> Sighting | None:
        sighting = self._store.get(sighting_id)
        return sighting if sighting and self._gate.may_see(sighting) else None

    def _seen(self, sighting_id: str) -> Sighting:
        if not (sighting := self._find(sighting_id := sighting_id.strip()[:_MAX_ID_CHARS])):
            raise NotFoundError(f"there is no sighting {sighting_id!r}; `--json` on a search shows the ids")
        return sighting

    def _ledger(self, sighting: Sighting) -> Ledger | None:
        ledger = self._ledgers.get(sighting.id)
        return ledger if ledger and ledger.holds_for(sighting) else None

    def _entry(self, entry_id: str) -> tuple[Sighting, Entry]:
        key, number = messages.parse_entry_id(entry_id) or ("", 0)
        ledger = self._ledgers.at(key) if key else None
        if ledger and (sighting := self._find(ledger.sighting)) and ledger.holds_for(sighting):
            for entry in ledger.entries:
                if entry.number == number and (not entry.other or self._find(entry.other)):
                    return sighting, entry
        raise NotFoundError(
            f"there is no entry {entry_id[:_MAX_ID_CHARS]!r}; `roadmesh feedback list` shows the ids"
        )

    def _owned(self, sighting: Sighting) -> list[Grant]:
        sources = Source("camera", sighting.camera or ""), Source("recording", sighting.recording)
        return [grant for one in sources if one.id and (grant := self._gate.grants.get(one)) and grant.owner]

    def _may_correct(self, sighting: Sighting) -> bool:
        owned = self._owned(sighting)
        return not owned or any(grant.includes(caller.get()) for grant in owned)

    def _check_not_counted(self, sighting: Sighting) -> None:
        if self._config.counts_only(sighting.camera):
            raise DeniedError(
                f"camera {sighting.camera!r} only counts, so its sightings take no plate, box or verdict"
            )

    def _picture(self, sighting: Sighting, asked: pb.PictureBox | pb.GetPictureRequest) -> bytes:
        if (frame_ms := _frame_ms(asked)) is None:
            if not (crop := self._store.crop(sighting.id)):
                raise NotFoundError(f"the sighting {sighting.id} has no crop")
            return crop
        if not sighting.time_ms <= frame_ms <= sighting.last_seen_ms:
            stay = f"{format_time(sighting.time_ms)} to {format_time(sighting.last_seen_ms)}"
            raise InputError(f"the frame must be from while the vehicle was in view: {stay}")
        if (earliest_ms := self._gate.earliest_ms()) is not None and frame_ms < earliest_ms:
            raise DeniedError(
                f"your role may look back {self._gate.lookback_days():g} days, and that frame is older"
            )
        from roadmesh.video.frames import frame_of  # It loads FFmpeg.

        if not (frame := frame_of(self._store, self._config, sighting, frame_ms, self._gate.hidden())):
            raise NotFoundError("no video is kept of that moment; draw the box on the crop")
        return frame


def _frame_ms(asked: pb.PictureBox | pb.GetPictureRequest) -> int | None:
    return asked.frame_ms if asked.HasField("frame_ms") else None


def _signed(reason: str) -> Signature:
    who = caller.get()
    return Signature(user=who.name, time_ms=now_ms(), reason=values.reason(reason), purpose=who.purpose)


def _plates(sighting: Sighting, new: str | None = None) -> list[str]:
    return sorted({plate for plate in (sighting.plate, uncorrected(sighting).plate, new) if plate})
