"""Search by what a witness remembers."""

import heapq
import time
from collections import defaultdict, deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from operator import attrgetter

from roadmesh.domain.errors import InputError
from roadmesh.domain.patterns import Pattern, parse_pattern
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.query.confusions import difference
from roadmesh.query.question import Question, Scope, at_most, checked_key, checked_text, search_of
from roadmesh.rpc.messages import PAGE, pages, to_sighting
from roadmesh.store.planner import by_bucket, plan
from roadmesh.v1 import query_pb2 as pb

DEFAULT_LIMIT, MAX_LIMIT, MAX_OFFSET = 1000, 100_000, 100_000

_HEAD_START_S = 0.2
_AGE = attrgetter("time_ms", "id")
_Match = pb.SearchResponse.Match
_Way = Generator[list[Sighting] | None, None, None]
"""A way to find the newest matches. It gives None after each piece of work, and at last its answer."""


def ask(request: pb.SearchRequest) -> Question:
    plate = checked_text(request.plate, "plate").strip()
    pattern = parse_pattern(plate)
    key = checked_key(plate) if plate and not pattern else ""
    if pattern and request.near:
        raise InputError("near matches need a whole plate; leave out either near, or the ? and *")
    start = at_most(request.offset, MAX_OFFSET, "the offset")
    end = start + at_most(request.limit or DEFAULT_LIMIT, MAX_LIMIT, "the limit")

    def match(sighting: Sighting) -> _Match:
        kind = _Match.KIND_PATTERN if pattern else _Match.KIND_EXACT if key else _Match.KIND_UNSPECIFIED
        score, text = difference(key, plate_key(sighting.plate or "")) if key else (1.0, "")
        return _Match(
            sighting=to_sighting(sighting),
            kind=_Match.KIND_NEAR if text else kind,
            score=score,
            difference=text,
        )

    def answer(scope: Scope) -> Iterator[pb.SearchResponse]:
        found = _best(scope, key, request.near, end + 1) if key else _newest(scope, pattern, end + 1)
        for n, page in enumerate(pages(found[start:end]), 1):
            more = len(found) > end and start + n * PAGE >= end
            yield pb.SearchResponse(matches=map(match, page), more=more)

    return Question(search_of(request, request.filter), answer, plate=plate)


def _best(scope: Scope, key: str, near: bool, wanted: int) -> list[Sighting]:
    keys = defaultdict(list)
    for other in {key, *scope.store.plates_near(key)} if near else [key]:
        keys[difference(key, other).score].append(other)
    found: list[Sighting] = []
    for score in sorted(keys, reverse=True):
        sightings = chain.from_iterable(scope.store.of_plate(other, scope.search) for other in keys[score])
        found += heapq.nlargest(wanted - len(found), sightings, _AGE)
    return found


def _newest(scope: Scope, pattern: Pattern | None, wanted: int) -> list[Sighting]:
    """Few plates are best read one by one, and many by going back through the hours.

    Which is quicker also depends on the area, the period and the filter, so both are given equal time.
    """
    with closing(_by_hour(scope, pattern, wanted)) as by_hour:
        if pattern is None:
            return _race({by_hour: 0})
        with closing(_by_plate(scope, pattern, wanted)) as by_plate:
            return _race({by_plate: 0, by_hour: _HEAD_START_S})


def _race(spent_s: dict[_Way, float]) -> list[Sighting]:
    while True:
        way, began = min(spent_s, key=spent_s.__getitem__), time.perf_counter()
        if (found := next(way)) is not None:
            return found
        spent_s[way] += time.perf_counter() - began


def _by_plate(scope: Scope, pattern: Pattern, wanted: int) -> _Way:
    found: list[Sighting] = []
    for key in scope.store.plates_like(pattern):
        found += deque(scope.store.of_plate(key, scope.search), wanted)
        if len(found) > 2 * wanted:
            found = heapq.nlargest(wanted, found, _AGE)
        yield None
    yield heapq.nlargest(wanted, found, _AGE)


def _by_hour(scope: Scope, pattern: Pattern | None, wanted: int) -> _Way:
    found: list[Sighting] = []
    for bucket, spans in reversed(by_bucket(plan(scope.store, scope.search))):
        newest: deque[Sighting] = deque(maxlen=wanted - len(found))
        for page in pages(scope.store.in_bucket(bucket, spans, scope.search)):
            newest += (s for s in page if pattern is None or pattern.matches(plate_key(s.plate or "")))
            yield None
        found += reversed(newest)
        if len(found) == wanted:
            break
    yield found
