"""RoadService."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC

from grpc import ServicerContext, StatusCode

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.grants import SITE, Source
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id, check_name
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import TYPE_OF_LABEL, is_vehicle
from roadmesh.domain.steps import step_edges
from roadmesh.domain.times import parse_zone
from roadmesh.rpc.messages import from_period, pages
from roadmesh.store import Store, coverage
from roadmesh.store.rules import Rules
from roadmesh.store.search import Search
from roadmesh.v1 import road_pb2 as pb
from roadmesh.v1.road_pb2_grpc import RoadServiceServicer
from roadmesh.watch.road.checks import checked, tidy_name
from roadmesh.watch.road.counts import Counts, Passage
from roadmesh.watch.road.layouts import ChangedError, Layouts

_Cell = tuple[str, int, str]
"""A line, the number of a step, and a label."""


class RoadService(RoadServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._gate = Gate(store, config)
        self._layouts = Layouts(store.shelves)
        self._rules = Rules(store.shelves)

    def GetLayout(self, request: pb.GetLayoutRequest, context: ServicerContext) -> pb.GetLayoutResponse:
        camera, who = check_id(request.camera), caller.get()
        grant = self._gate.grants.get(Source("camera", camera)) or SITE
        layout = self._layouts.get(camera) if grant.is_listed_for(who) else pb.Layout()
        return pb.GetLayoutResponse(layout=layout, may_change=grant.is_managed_by(who))

    def SetLayout(self, request: pb.SetLayoutRequest, context: ServicerContext) -> pb.SetLayoutResponse:
        camera = check_id(request.camera)
        self._gate.check_manages(camera=camera)
        if not request.HasField("layout"):
            raise InputError("give a layout; an empty one removes all lines and zones")
        layout = checked(request.layout)
        terms = {
            "camera": camera,
            "lines": [line.name for line in layout.lines],
            "zones": [zone.name for zone in layout.zones],
            "alert_unusual_traffic": layout.alert_unusual_traffic,
        }
        self._gate.audit("set_layout", terms, needs_purpose=False)
        try:
            saved = self._layouts.set(
                camera, layout, request.replaces if request.HasField("replaces") else None
            )
        except ChangedError as error:
            context.abort(StatusCode.FAILED_PRECONDITION, str(error))
        return pb.SetLayoutResponse(layout=saved, no_video=not coverage.knows(self._store, camera))

    def CountCrossings(
        self, request: pb.CountCrossingsRequest, context: ServicerContext
    ) -> Iterator[pb.CountCrossingsResponse]:
        period, labels = from_period(request.period), _labels(request.labels)
        zone = parse_zone(check_name(request.timezone, "a time zone")) if request.timezone else UTC
        edges_ms = step_edges(period, request.step, zone) if request.step else []
        line = tidy_name(check_name(request.line, "a line's name")).casefold()
        cameras = [check_id(request.camera)] if request.HasField("camera") else self._layouts.cameras()
        self._gate.audit("count_crossings", request)
        allowed, rules = self._gate.narrow(Search(period=period)), self._rules.refresh()

        def counts(camera: str) -> Iterator[pb.CrossingCount]:
            found = Counts(self._store, camera).within(allowed.period, allowed.hidden.recordings, rules)
            tally = _tally((one for one in found if one.label in labels), edges_ms, request.by_label)
            cells = {cell for cell, _ in tally}
            if not (edges_ms or request.by_label):
                cells |= {(drawn.name, 0, "") for drawn in self._layouts.get(camera).lines}
            for name, step, label in sorted(cell for cell in cells if line in ("", cell[0].casefold())):
                yield pb.CrossingCount(
                    camera=camera,
                    line=name,
                    from_ms=edges_ms[step - 1] if edges_ms else None,
                    to_ms=edges_ms[step] if edges_ms else None,
                    label=label or None,
                    left_to_right=tally[(name, step, label), True],
                    right_to_left=tally[(name, step, label), False],
                )

        seen = self._gate.listed(dict.fromkeys(cameras))
        for page in pages(count for camera in seen for count in counts(camera)):
            yield pb.CountCrossingsResponse(counts=page)


def _labels(asked: Sequence[str]) -> set[str]:
    labels = {label.strip().lower() for label in asked} or set(filter(is_vehicle, TYPE_OF_LABEL))
    if unknown := labels - TYPE_OF_LABEL.keys():
        raise InputError(f"{min(unknown)[:40]!r} is not a type; use one of {', '.join(TYPE_OF_LABEL)}")
    return labels


def _tally(passages: Iterable[Passage], edges_ms: list[int], by_label: bool) -> Counter[tuple[_Cell, bool]]:
    tally = Counter[tuple[_Cell, bool]]()
    for line, label, rightwards, times_ms in passages:
        for step, number in Counter(bisect_right(edges_ms, time_ms) for time_ms in times_ms).items():
            tally[(line, step, label if by_label else ""), rightwards] += number
    return tally
