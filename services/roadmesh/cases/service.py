"""CaseService."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from itertools import takewhile

from grpc import ServicerContext

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.cases.manifest import Manifest
from roadmesh.cases.selection import select
from roadmesh.config import Config
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.times import format_time, now_ms
from roadmesh.privacy.archive import zipped
from roadmesh.rpc.seats import Limits, Seats
from roadmesh.store import Store
from roadmesh.v1 import video_pb2 as pb
from roadmesh.v1.video_pb2_grpc import CaseServiceServicer
from roadmesh.video.moments import Around
from roadmesh.video.subjects import around_of

_CLOCKS_APART_MS = 86_400_000
_CASES_AT_ONCE = Limits("exports of cases", for_one=4, for_all=8)  # Each holds clips in memory.
_YEAR_9999_MS = 253_370_764_800_000


class CaseService(CaseServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config, self._gate = store, config, Gate(store, config)
        self._seats = Seats(_CASES_AT_ONCE)

    def ExportCase(
        self, request: pb.ExportCaseRequest, context: ServicerContext
    ) -> Iterator[pb.ExportCaseResponse]:
        with self._seats.take(caller.get()):
            yield from self._export(request)

    def _export(self, request: pb.ExportCaseRequest) -> Iterator[pb.ExportCaseResponse]:
        from roadmesh.cases.bundle import bundle  # With FFmpeg and OpenCV, which are slow to import.
        from roadmesh.cases.exhibits import Collector

        gate, who, around = self._gate, caller.get(), around_of(request)
        title = check_name(request.title, "a title").strip() or request.hold or "Case"
        gate.audit("export case", request, [request.plate] if request.plate else [])
        chosen, summary = select(self._store, gate, request), pb.ExportCaseResponse.Summary()
        manifest = Manifest(
            title=title,
            made=format_time(now_ms()),
            user=who.name,
            purpose=who.purpose,
            roadmesh=version("roadmesh"),
            asked=_asked(request, around),
        )

        def seal(sha256: str) -> None:
            gate.log.append(who, _sealed(sha256), {"files": len(manifest.files)})
            summary.manifest_sha256 = sha256

        collector = Collector(self._store, self._config, gate, chosen, around)
        for part in zipped(bundle(manifest, chosen, collector, seal)):
            yield pb.ExportCaseResponse(data=part)
        summary.sightings, summary.alerts = (
            len(chosen.sightings),
            len(chosen.alerts) + len(chosen.held_alerts),
        )
        summary.clips = sum(len(one.clips) for one in manifest.exhibits)
        lacks = (f"{lack.what}: {lack.why}" for one in manifest.exhibits for lack in one.missing)
        summary.missing.extend(dict.fromkeys(lacks))
        yield pb.ExportCaseResponse(summary=summary)

    def FindCase(self, request: pb.FindCaseRequest, context: ServicerContext) -> pb.FindCaseResponse:
        if not re.fullmatch(r"[0-9a-f]{64}", request.manifest_sha256):
            raise InputError("a manifest's hash is 64 hex digits, in lower case")
        oldest_ms, action = request.made_ms - _CLOCKS_APART_MS, _sealed(request.manifest_sha256)
        for entry in takewhile(
            lambda one: one.time_ms >= oldest_ms and context.is_active(), self._gate.log.newest_first()
        ):
            if entry.action == action:
                return pb.FindCaseResponse(entry=entry.number, time_ms=entry.time_ms)
        raise NotFoundError("the audit log has no case with this manifest")


def _sealed(sha256: str) -> str:
    """An action, since an entry's terms can expire or be erased."""
    return f"case manifest {sha256}"


def _asked(request: pb.ExportCaseRequest, around: Around) -> dict[str, object]:
    period = request.period
    ends = {"from": period.from_ms, "to": period.to_ms}
    asked = {
        "sightings": list(request.sighting_ids),
        "alerts": list(request.alert_ids),
        "plate": request.plate,
        **{name: format_time(ms) for name, ms in ends.items() if 0 < ms < _YEAR_9999_MS},
        "hold": request.hold,
    }
    return {name: value for name, value in asked.items() if value} | {
        "video": f"{around.before_s:g} s before, {around.after_s:g} s after"
    }
