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
    plate: Plate | None = None
    """The outcome of the vote, if it is good enough to report."""

    @property
    def weight(self) -> float:
        return sum(ballot.weight * min(ballot.confidences) for ballot in self.ballots)

    def add(self, ballots: list[Ballot]) -> None:
        self.ballots = sorted(self.ballots + ballots, key=lambda b: -b.weight * min(b.confidences))[
            :_BEST_READS
        ]
        verdict = vote(self.ballots)
        confidence = (min(verdict.shares) + sum(verdict.shares) / len(verdict.shares)) / 2
        alone = len(self.ballots) == 1
        margin, least = (_ENOUGH_ALONE, _MIN_CONFIDENCE_ALONE) if alone else (_ENOUGH_MARGIN, _MIN_CONFIDENCE)
        enough = verdict.margin >= margin and confidence >= least
        self.plate = Plate(verdict.text, confidence, verdict.margin >= _SURE_MARGIN) if enough else None


class Evidence(State):
    candidates: list[Candidate] = []
    """Best supported first."""

    @property
    def plate(self) -> Plate | None:
        """None rather than a guess."""
        credible = (c for c in self.candidates if not (c.imprint and c.imprint.like_caption))
        return next((candidate.plate for candidate in credible), None)

    def add(self, read: PlateRead, time_ms: int, vehicle: Box, imprint: Imprint) -> None:
        # A small plate can be misread the same way many times, so a near view outweighs far ones.
        size = float(np.interp((read.box[2] - read.box[0]) / len(read.text), (5, 14), (0.3, 1.1)))
        ballot = Ballot(read.text, read.confidences, size * read.likeness)
        self.absorb(
            Candidate(ballots=[ballot], first_ms=time_ms, last_ms=time_ms, vehicle=vehicle, imprint=imprint)
        )

    def absorb(self, new: Candidate) -> None:
        known = next((c for c in self.candidates if same_plate(c.ballots[0].text, new.ballots[0].text)), None)
        if known:
            known.first_ms, known.last_ms = min(known.first_ms, new.first_ms), max(known.last_ms, new.last_ms)
            known.add(new.ballots)
        else:
            new.add([])
            self.candidates = [*self.candidates[: _MAX_CANDIDATES - 1], new]
        self.candidates.sort(key=lambda candidate: -candidate.weight)

    def take_successor(self) -> Candidate | None:
        """Removes a second sure plate that followed the first: the track has passed to another vehicle."""
        sure = sorted((c for c in self.candidates if c.plate and c.plate.sure), key=lambda c: c.first_ms)
        if len(sure) < 2 or sure[-1].first_ms <= sure[0].last_ms:
            return None
        self.candidates.remove(sure[-1])
        return sure[-1]
