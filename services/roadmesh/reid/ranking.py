"""Chooses and orders the candidates: by appearance, and then by travel, plates and what people have said."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

from roadmesh.domain.geo import distance_m
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.patterns import is_near
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.travel import beyond_reach
from roadmesh.reid.gallery import Gallery, Neighbour
from roadmesh.reid.heads import Vectors
from roadmesh.rpc.messages import to_sighting
from roadmesh.store import Store
from roadmesh.store.feedback import Ledgers
from roadmesh.store.search import Search
from roadmesh.v1.reid_pb2 import Candidate

CLEAR_CONFIDENCE = 0.9
MOST_BY_PLATE = 5
"""Of those that are listed for their plate alone. More would crowd out the ones that only a look can find."""
MOST_READ = 5000
"""Each costs a read of the store."""

_REVIEWS = {
    None: Candidate.REVIEW_UNSPECIFIED,
    True: Candidate.REVIEW_CONFIRMED,
    False: Candidate.REVIEW_REJECTED,
}


class Stay(NamedTuple):
    time_ms: int
    last_seen_ms: int
    lat: float
    lon: float


@dataclass(frozen=True)
class Subject:
    vector: Vectors
    plate: str | None
    confidence: float | None
    stay: Stay | None
    sighting: Sighting | None = None


@dataclass(frozen=True)
class Rules:
    search: Search
    speed_kmh: float
    limit: int
    ignore_plates: bool = False


@dataclass
class Ranking:
    candidates: list[Candidate] = field(default_factory=list)
    too_far: int = 0
    other_plate: int = 0
    gave_up: bool = False


def rank(store: Store, gallery: Gallery, subject: Subject, rules: Rules) -> Ranking:
    """The store has the last word on each, so a stale index gives nothing that is gone or hidden."""
    own = subject.sighting
    verdicts = Ledgers(store.shelves).verdicts(own.id) if own else {}
    confirmed = filter(None, (store.get(id) for id, is_same in verdicts.items() if is_same))
    known = _placed(gallery, subject, chain(confirmed, _by_plate(store, subject, rules)))
    ranking, read = Ranking(), 0
    met_ids, met_tracks = ({own.id}, {(own.camera, own.track)}) if own else (set(), set())
    for found in chain(known, gallery.neighbours(subject.vector, rules.search)):
        if found.sighting_id in met_ids:
            continue
        met_ids.add(found.sighting_id)
        verdict = verdicts.get(found.sighting_id)
        if not verdict and _is_too_far(subject, found, rules):
            ranking.too_far += 1
            continue
        if (read := read + 1) > MOST_READ:
            ranking.gave_up = True
            break
        sighting = store.get(found.sighting_id)
        if not (sighting and rules.search.admits(sighting) and is_vehicle(sighting.label)):
            continue
        # A moving camera makes a sighting of the car in front every 50 m.
        if sighting.mobile and (sighting.camera, sighting.track) in met_tracks:
            continue
        plates = _compared(subject, sighting)
        is_clear = min(subject.confidence or 0, sighting.confidence or 0) >= CLEAR_CONFIDENCE
        if plates == Candidate.PLATES_DIFFERENT and is_clear and not (verdict or rules.ignore_plates):
            ranking.other_plate += 1
            continue
        met_tracks.add((sighting.camera, sighting.track))
        candidate = Candidate(
            sighting=to_sighting(sighting),
            similarity=min(found.similarity, 1),
            plates=plates,
            review=_REVIEWS[verdict],
        )
        if subject.stay:
            candidate.distance_m, candidate.gap_s = _journey(subject.stay, sighting)
        ranking.candidates.append(candidate)
        if len(ranking.candidates) == rules.limit:
            break
    ranking.candidates.sort(key=lambda candidate: _order(candidate, rules))
    return ranking


def _by_plate(store: Store, subject: Subject, rules: Rules) -> Iterator[Sighting]:
    """The nearest in time."""
    if (key := plate_key(subject.plate or "")) and not rules.ignore_plates:
        own_id, stay = subject.sighting and subject.sighting.id, subject.stay
        others = (one for one in store.of_plate(key, rules.search) if one.id != own_id and one.camera)
        yield from nsmallest(
            MOST_BY_PLATE, others, lambda one: abs(one.time_ms - stay.time_ms) if stay else -one.time_ms
        )


def _placed(gallery: Gallery, subject: Subject, sightings: Iterator[Sighting]) -> Iterator[Neighbour]:
    for one in sightings:
        if (similarity := gallery.similarity(subject.vector, one.id)) is not None:
            yield Neighbour(one.id, similarity, one.time_ms, one.last_seen_ms, one.lat, one.lon)


def _journey(start: Stay, end: Neighbour | Sighting) -> tuple[float, float]:
    """Metres and seconds."""
    gap_ms = max(end.time_ms - start.last_seen_ms, 0) - max(start.time_ms - end.last_seen_ms, 0)
    return distance_m(start.lat, start.lon, end.lat, end.lon), gap_ms / 1000


def _is_too_far(subject: Subject, found: Neighbour, rules: Rules) -> bool:
    if subject.stay is None:
        return False
    apart_m, gap_s = _journey(subject.stay, found)
    return bool(beyond_reach(apart_m, abs(gap_s), rules.speed_kmh))


def _compared(subject: Subject, sighting: Sighting) -> Candidate.Plates:
    own, other = plate_key(subject.plate or ""), plate_key(sighting.plate or "")
    if not (own and other):
        return Candidate.PLATES_UNSPECIFIED
    if own == other:
        return Candidate.PLATES_SAME
    # A plate that was partly hidden reads as a part of itself.
    return (
        Candidate.PLATES_NEAR
        if is_near(own, other) or own in other or other in own
        else Candidate.PLATES_DIFFERENT
    )


def _order(candidate: Candidate, rules: Rules) -> tuple[bool, bool, bool, float]:
    return (
        candidate.review == Candidate.REVIEW_REJECTED,
        candidate.review != Candidate.REVIEW_CONFIRMED,
        rules.ignore_plates or candidate.plates != Candidate.PLATES_SAME,
        -candidate.similarity,
    )
