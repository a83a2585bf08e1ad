"""QueryService: every answer is checked, audited and narrowed here before anything is read."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

from google.protobuf.message import Message
from grpc import ServicerContext

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.query.question import Question, Scope, checked_text
from roadmesh.rpc.messages import pages, to_area, to_period, to_sighting
from roadmesh.rpc.turns import Turns
from roadmesh.store import Store
from roadmesh.store.cancel import abandoned
from roadmesh.store.coverage import camera_of, coverage, extent, reached_ms
from roadmesh.store.search import Search
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.query_pb2_grpc import QueryServiceServicer

MAX_RECORDINGS = 100_000
SURVEYS_AT_ONCE = 4
"""Of the questions that read a whole area and period. Each may take most of a gigabyte."""

_EXPORT_PART_BYTES = 2**20  # A client takes messages of 4 MB, unless it is set up for more.
# By name, so that a command imports only its own.
_QUESTIONS = {
    "sightings": "listing:ask_sightings",
    "trajectory": "listing:ask_trajectory",
    "count": "count:ask",
    "congestion": "congestion:ask",
    "search": "witness:ask",
    "journeys": "journeys:ask",
    "companions": "companions:ask",
    "clones": "clones:ask",
}


class QueryService(QueryServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._gate = Gate(store, config)
        self._surveys = Turns(SURVEYS_AT_ONCE)

    def Sightings(
        self, request: pb.SightingsRequest, context: ServicerContext
    ) -> Iterator[pb.SightingsResponse]:
        return self._ask("sightings", request, context)

    def Trajectory(
        self, request: pb.TrajectoryRequest, context: ServicerContext
    ) -> Iterator[pb.TrajectoryResponse]:
        return self._ask("trajectory", request, context)

    def Count(self, request: pb.CountRequest, context: ServicerContext) -> pb.CountResponse:
        response: pb.CountResponse = next(self._ask("count", request, context))
        return response

    def Congestion(
        self, request: pb.CongestionRequest, context: ServicerContext
    ) -> Iterator[pb.CongestionResponse]:
        return self._ask("congestion", request, context)

    def Search(self, request: pb.SearchRequest, context: ServicerContext) -> Iterator[pb.SearchResponse]:
        return self._ask("search", request, context)

    def Journeys(
        self, request: pb.JourneysRequest, context: ServicerContext
    ) -> Iterator[pb.JourneysResponse]:
        return self._ask("journeys", request, context)

    def Companions(self, request: pb.CompanionsRequest, context: ServicerContext) -> pb.CompanionsResponse:
        response: pb.CompanionsResponse = next(self._ask("companions", request, context))
        return response

    def Clones(self, request: pb.ClonesRequest, context: ServicerContext) -> pb.ClonesResponse:
        response: pb.ClonesResponse = next(self._ask("clones", request, context))
        return response

    def Export(self, request: pb.ExportRequest, context: ServicerContext) -> Iterator[pb.ExportResponse]:
        from roadmesh.query.exports import export

        name = request.WhichOneof("question")
        if name is None:
            raise InputError(f"an export needs a question: {', '.join(_QUESTIONS)}")
        question = _question(name, getattr(request, name))
        # Put off until the format has been checked, since a refused export is not audited.
        scope = cache(partial(self._admit, question, "export", request, context))

        def responses() -> Iterator[Any]:
            yield from self._answer(name, question, scope(), context)

        file = export(request.format, name, responses())
        return _with_coverage(_parts(file), scope())

    def GetCrop(self, request: pb.GetCropRequest, context: ServicerContext) -> pb.GetCropResponse:
        sighting_id = checked_text(request.sighting_id, "sighting's id")
        self._gate.audit("crop", request)
        sighting = self._store.get(sighting_id) if sighting_id else None
        if sighting and self._gate.may_see(sighting) and (jpeg := self._store.crop(sighting_id)):
            return pb.GetCropResponse(jpeg=jpeg)
        raise NotFoundError("there is no crop of that sighting")

    def GetExtent(self, request: pb.GetExtentRequest, context: ServicerContext) -> pb.GetExtentResponse:
        if found := extent(self._store, self._gate.hidden()):
            allowed = self._gate.narrow(Search(*found))
            if allowed.period.from_ms < allowed.period.to_ms:
                return pb.GetExtentResponse(area=to_area(allowed.area), period=to_period(allowed.period))
        return pb.GetExtentResponse()

    def Runs(self, request: pb.RunsRequest, context: ServicerContext) -> pb.RunsResponse:
        recordings, hidden, runs = _recordings(request.recordings), self._gate.hidden(), {}
        _stop_reads_with(context)
        for recording in recordings:
            run = None if recording in hidden.recordings else self._store.run_of(recording)
            if run and not (hidden.cameras and camera_of(self._store, recording) in hidden.cameras):
                runs[recording] = pb.RunsResponse.Run(
                    stream=run.stream,
                    lineage=run.lineage,
                    finished=run.finished,
                    settings=run.settings,
                    reached_ms=reached_ms(self._store, recording),
                )
        return pb.RunsResponse(runs=runs)

    def RecordingSightings(
        self, request: pb.RecordingSightingsRequest, context: ServicerContext
    ) -> Iterator[pb.RecordingSightingsResponse]:
        recordings = _recordings(request.recordings)
        self._gate.audit("recording_sightings", request)
        _stop_reads_with(context)
        found = filter(self._gate.narrow(Search()).admits, self._store.of_recordings(recordings))
        return (pb.RecordingSightingsResponse(sightings=map(to_sighting, page)) for page in pages(found))

    def _ask(self, name: str, request: Message, context: ServicerContext) -> Iterator[Any]:
        question = _question(name, request)
        return self._answer(name, question, self._admit(question, name, request, context), context)

    def _answer(self, name: str, question: Question, scope: Scope, context: ServicerContext) -> Iterator[Any]:
        """A survey's work is done by its first message, so a slow reader holds no turn."""
        with self._surveys.take(context) if question.counting or name == "clones" else nullcontext():
            responses = _with_coverage(question.answer(scope), scope)
            first = next(responses)
        yield first
        yield from responses

    def _admit(self, question: Question, action: str, terms: Message, context: ServicerContext) -> Scope:
        self._gate.audit(action, terms, [question.plate] if question.plate else [])
        _stop_reads_with(context)
        narrow = partial(self._gate.narrow, counting=question.counting)
        allowed = narrow(question.asked)
        covered = coverage(self._store, question.asked, allowed, self._config.counts_only)
        return Scope(self._store, allowed, covered, narrow)


def _question(name: str, request: Message) -> Question:
    question: Question = resolve_name(f"roadmesh.query.{_QUESTIONS[name]}")(request)
    return question


def _with_coverage(responses: Iterator[Any], scope: Scope) -> Iterator[Any]:
    first = next(responses)
    first.coverage.CopyFrom(scope.coverage.message)
    yield first
    yield from responses


def _parts(file: Iterator[bytes]) -> Iterator[pb.ExportResponse]:
    for chunk in file:
        for start in range(0, len(chunk), _EXPORT_PART_BYTES):
            yield pb.ExportResponse(data=chunk[start : start + _EXPORT_PART_BYTES])


def _stop_reads_with(context: ServicerContext) -> None:
    """gRPC gives each call context variables of its own."""
    abandoned.set(lambda: not context.is_active())


def _recordings(recordings: Sequence[str]) -> list[str]:
    if len(recordings) > MAX_RECORDINGS:
        raise InputError(f"one call may name {MAX_RECORDINGS:,} recordings")
    if "" in recordings:  # It would stand for all that live cameras have seen.
        raise InputError("a recording's id is empty")
    return [checked_text(recording, "recording's id") for recording in recordings]
