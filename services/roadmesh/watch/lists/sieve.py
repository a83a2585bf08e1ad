"""Rules out, in a time that does not depend on a list's length, nearly every plate that is not on it.

It is a Bloom filter that keeps each key's bits in one word. A key's hash is a weighted sum of its characters,
so one matrix product gives the hashes of all the keys that are one slip away, and near matching needs no
index of its own.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.watchlists.pages import MAX_KEY_CHARS

CLASSES = 43
"""Characters are hashed by their code modulo this, which tells "0" to "Z" apart."""

Hashes = NDArray[np.uint64]

_KEYS_PER_WORD = 1
_random = np.random.default_rng(0)
_WEIGHTS = _random.integers(2**64, size=MAX_KEY_CHARS + 2, dtype=np.uint64)
_BITS = np.bitwise_or.reduce(np.uint64(1) << _random.integers(64, size=(8, 2**16), dtype=np.uint64))
_PLAIN_WEIGHTS, _PLAIN_BITS = _WEIGHTS.tolist(), _BITS.data


class Slip(NamedTuple):
    places: tuple[int, ...]
    """Where in the key each character comes from. -1 is a new one."""
    new_class: int = 0


class Sieve:
    """One thread may add while others ask."""

    def __init__(self, keys: int) -> None:
        bits = max(keys // _KEYS_PER_WORD, 64).bit_length()
        self._words = np.zeros(2**bits, np.uint64)
        self._plain_words, self._shift = self._words.data, 64 - bits
        self.capacity = len(self._words) * _KEYS_PER_WORD

    def add(self, hashes: Hashes) -> None:
        np.bitwise_or.at(self._words, hashes >> self._shift, _BITS[hashes & 0xFFFF])

    def may_hold(self, key: str) -> bool:
        hashed: int = sum(map(mul, _codes(key), _PLAIN_WEIGHTS)) % 2**64
        bits: int = _PLAIN_BITS[hashed & 0xFFFF]
        word: int = self._plain_words[hashed >> self._shift]
        return word & bits == bits

    def slips(self, key: str) -> list[Slip]:
        """Those that may turn the key into one that was added. Replacing a character by itself is one."""
        slips, weights, constants = _slips(len(key))
        hashes = (np.array(_codes(key), np.uint64) @ weights) + constants
        bits = _BITS.take((hashes & 0xFFFF).view(np.int64))
        words = self._words.take((hashes >> self._shift).view(np.int64))
        return [slips[number] for number in (words & bits == bits).nonzero()[0].tolist()]


def hashes_of(keys: Sequence[str]) -> Hashes:
    points = np.array(keys).view(np.uint32).reshape(len(keys), -1)
    codes = np.where(points, points % CLASSES + 1, 0).astype(np.uint64)
    return codes @ _WEIGHTS[: codes.shape[1]]


def _codes(key: str) -> list[int]:
    return [ord(character) % CLASSES + 1 for character in key]


@cache
def _slips(length: int) -> tuple[list[Slip], Hashes, Hashes]:
    """Also (length, slips) weights and (slips,) constants, which give each one's hash."""
    slips = list(_every_slip(tuple(range(length))))
    weights, constants = np.zeros((length, len(slips)), np.uint64), np.zeros(len(slips), np.uint64)
    for number, slip in enumerate(slips):
        for place, weight in zip(slip.places, _PLAIN_WEIGHTS, strict=False):
            if place < 0:
                constants[number] = weight * (slip.new_class + 1) % 2**64
            else:
                weights[place, number] = weight
    return slips, weights, constants


def _every_slip(places: tuple[int, ...]) -> Iterator[Slip]:
    """As `domain.patterns.is_near` has them."""
    for at in range(len(places) + 1):
        before, after = places[:at], places[at:]
        yield from (Slip((*before, -1, *after), new) for new in range(CLASSES))
        if after:
            yield from (Slip((*before, -1, *after[1:]), new) for new in range(CLASSES))
            yield Slip(before + after[1:])
        if len(after) > 1:
            yield Slip((*before, after[1], after[0], *after[2:]))
