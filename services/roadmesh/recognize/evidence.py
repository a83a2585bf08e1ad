"""What has been read of one vehicle's plate, and what follows from it."""

from dataclasses import dataclass

import numpy as np

from roadmesh.domain.boxes import Box
from roadmesh.recognize.overlay import Imprint
from roadmesh.recognize.reader import PlateRead
from roadmesh.recognize.vote import Ballot, same_plate, vote
from roadmesh.runtime.state import State

_BEST_READS, _MAX_CANDIDATES = 10, 4
# Margins are in reads of a large, clear plate.
_SURE_MARGIN, _ENOUGH_MARGIN, _ENOUGH_ALONE = 1.7, 0.45, 0.55
_NEARER, _NEAR_PX, _MOST_AWAITED = 1.05, 85, 5
_MIN_CONFIDENCE, _MIN_CONFIDENCE_ALONE = 0.78, 0.93


@dataclass(frozen=True)
class Plate:
    text: str
    confidence: float
    sure: bool


class Candidate(State):
    """Reads that are of the same text."""

    ballots: list[Ballot]
    first_ms: int
    last_ms: int
    vehicle: Box
    """Where the vehicle was when `imprint` was taken."""
    imprint: Imprint | None
    """Dropped once the text has left its place in the picture, which shows that it is no overlay."""
    place: Box
    """Where the text was first read."""
    like_caption: bool = False
    """In any read."""
    has_moved: bool = False
    widest_px: float = 0
    plate: Plate | None = None
    """The outcome of the vote, if it is good enough to report."""

    @property
    def weight(self) -> float:
        return sum(ballot.weight * min(ballot.confidences) for ballot in self.ballots)

    @property
    def may_be_burnt_in(self) -> bool:
        return not self.has_moved and (self.like_caption or bool(self.imprint and self.imprint.like_caption))

    def add(self, ballots: list[Ballot]) -> None:
        self.ballots = sorted(self.ballots + ballots, key=lambda b: -b.weight * min(b.confidences))[
            :_BEST_READS
        ]
        verdict = vote(self.ballots)
        confidence = (min(verdict.shares) + sum(verdict.shares) / len(verdict.shares)) / 2
        alone = len(self.ballots) == 1
        margin, least = (_ENOUGH_ALONE, _MIN_CONFIDENCE_ALONE) if alone else (_ENOUGH_MARGIN, _MIN_CONFIDENCE)
        enough = verdict.margin >= margin and confidence >= least
        sure = verdict.margin >= _SURE_MARGIN and not self._awaits_nearer_view
        self.plate = Plate(verdict.text, confidence, sure) if enough else None

    @property
    def _awaits_nearer_view(self) -> bool:
        """From afar, the same character can be lost in several clear reads in a row."""
        is_nearing = self.widest_px > _NEARER * (self.place[2] - self.place[0])
        return is_nearing and self.widest_px < _NEAR_PX and len(self.ballots) < _MOST_AWAITED


class Evidence(State):
    candidates: list[Candidate] = []
    """Best supported first."""

    @property
    def plate(self) -> Plate | None:
        """None rather than a guess."""
        return next((candidate.plate for candidate in self.candidates if not candidate.may_be_burnt_in), None)

    def add(self, read: PlateRead, time_ms: int, vehicle: Box, imprint: Imprint) -> None:
        # A small plate can be misread the same way many times, so a near view outweighs far ones.
        size = float(np.interp((read.box[2] - read.box[0]) / len(read.text), (5, 14), (0.3, 1.1)))
        ballot = Ballot(read.text, read.confidences, size * read.likeness)
        self.absorb(
            Candidate(
                ballots=[ballot],
                first_ms=time_ms,
                last_ms=time_ms,
                vehicle=vehicle,
                imprint=imprint,
                place=read.box,
                widest_px=read.box[2] - read.box[0],
                like_caption=read.like_caption,
            )
        )

    def absorb(self, new: Candidate) -> None:
        known = next((c for c in self.candidates if same_plate(c.ballots[0].text, new.ballots[0].text)), None)
        if known:
            known.first_ms, known.last_ms = min(known.first_ms, new.first_ms), max(known.last_ms, new.last_ms)
            known.widest_px = max(known.widest_px, new.widest_px)
            known.like_caption |= new.like_caption
            known.has_moved |= new.has_moved or _is_elsewhere(known.place, new.place)
            known.add(new.ballots)
        else:
            new.add([])
            self.candidates = [*self.candidates[: _MAX_CANDIDATES - 1], new]
        self.candidates.sort(key=lambda candidate: -candidate.weight)

    def take_successor(self) -> Candidate | None:
        """Removes a second sure plate that followed the first: the track has passed to another vehicle."""
        sure = [c for c in self.candidates if c.plate and c.plate.sure and not c.may_be_burnt_in]
        sure.sort(key=lambda candidate: candidate.first_ms)
        if len(sure) < 2 or sure[-1].first_ms <= sure[0].last_ms:
            return None
        self.candidates.remove(sure[-1])
        return sure[-1]


def _is_elsewhere(a: Box, b: Box) -> bool:
    """Both ends must have gone the same way, since a read of part of a text has another box too."""
    shift = np.subtract(a, b).reshape(2, 2) / max(a[3] - a[1], b[3] - b[1])
    return bool(((shift > 0.5).all(axis=0) | (shift < -0.5).all(axis=0)).any())
