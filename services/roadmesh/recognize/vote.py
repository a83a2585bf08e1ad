"""Combines several reads of one plate, character by character."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Hamming, Levenshtein, Opcodes

from roadmesh.domain.plates import plate_key


@dataclass(frozen=True)
class Ballot:
    text: str
    confidences: tuple[float, ...]
    """One for each character."""
    weight: float = 1.0


@dataclass(frozen=True)
class Verdict:
    text: str
    shares: tuple[float, ...]
    """Each character's share of the votes for its place, 0 to 1."""
    margin: float
    """The smallest lead of a character over its runner-up, or over no character, in reads."""


def same_plate(a: str, b: str) -> bool:
    """Whether two reads are close enough to be of one plate, or of a part of it."""
    short, long = sorted((plate_key(a), plate_key(b)), key=len)
    distance = Levenshtein.distance(short, long)
    return distance <= len(long) // 3 or (
        distance - (len(long) - len(short)) <= len(short) // 5 and len(short) >= 3
    )


def _aligned(anchor: str, key: str) -> Opcodes:
    """Two wrong characters cost as much as a dropped and an extra one, and are far more likely."""
    in_place = len(anchor) == len(key) and Hamming.distance(anchor, key) == Levenshtein.distance(anchor, key)
    return Hamming.opcodes(anchor, key) if in_place else Levenshtein.opcodes(anchor, key)


def vote(ballots: Sequence[Ballot]) -> Verdict:
    """Aligns the reads with the best supported one, so a dropped or extra character shifts nothing."""
    keys = [plate_key(ballot.text) for ballot in ballots]
    strengths = [b.weight * sum(b.confidences) / len(b.confidences) for b in ballots]

    def support(key: str) -> float:
        pairs = zip(keys, strengths, strict=True)
        return sum(s * Levenshtein.normalized_similarity(key, other) ** 4 for other, s in pairs)

    best = max(keys, key=support)
    # A blurred W or M is often read as a gap. What is extra at an end is more often the plate's frame.
    fuller = [key for key in keys if _fills_a_gap(key, best)]
    verdicts = (_tally(anchor, ballots, keys, strengths) for anchor in (best, *fuller[:1]))
    return max(verdicts, key=lambda verdict: verdict.margin)


def _fills_a_gap(key: str, other: str) -> bool:
    return any(key[:at] + key[at + 1 :] == other for at in range(1, len(key) - 1))


def _tally(
    anchor: str, ballots: Sequence[Ballot], keys: Sequence[str], strengths: Sequence[float]
) -> Verdict:
    places: list[dict[str, float]] = [defaultdict(float) for _ in anchor]
    spellings: list[dict[str, float]] = [defaultdict(float) for _ in anchor]
    extra: dict[int, float] = defaultdict(float)
    for ballot, key, strength in zip(ballots, keys, strengths, strict=True):
        for step in _aligned(anchor, key):
            if step.tag == "insert":
                extra[step.src_start] += ballot.weight * min(
                    ballot.confidences[step.dest_start : step.dest_end]
                )
            for place in range(step.src_start, step.src_end):
                if step.tag == "delete":
                    places[place][""] += strength / 2
                    continue
                index = step.dest_start + place - step.src_start
                # Squared, so that one clear view outvotes two doubtful ones.
                weight = ballot.weight * ballot.confidences[index] ** 2
                places[place][key[index]] += weight
                spellings[place][ballot.text[index]] += weight
    total = sum(ballot.weight for ballot in ballots)
    text, shares, margin = "", [], sum(strengths) - 2 * max(extra.values(), default=0)
    for votes, spelt in zip(places, spellings, strict=True):
        winner = max(filter(None, votes), key=votes.__getitem__)
        text += max((c for c in spelt if plate_key(c) == winner), key=spelt.__getitem__)
        shares.append((votes[winner] / total) ** 0.5)
        margin = min(margin, votes[winner] - max((v for c, v in votes.items() if c != winner), default=0))
    return Verdict(text, tuple(shares), margin)
