"""Partial and near matches, against a test of every plate."""

import random

from roadmesh.domain.patterns import Pattern, is_near, parse_pattern
from tests.stores import STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES
pytestmark = each_store

LETTERS = "A1Ж京𠀋"  # Few, so that plates are often alike. They take one to four bytes.


def slip(rng, key):
    n, letter = rng.randrange(len(key)), rng.choice(LETTERS)
    middles = [letter + key[n + 1 : n + 2], key[n + 1 : n + 2], letter + key[n : n + 2], key[n : n + 2][::-1]]
    return key[:n] + rng.choice(middles) + key[n + 2 :] or letter


def test_partial_and_near_matches_are_those_of_a_scan(store):
    rng = random.Random(0)
    seeds = ["".join(rng.choices(LETTERS, k=length)) for length in [*range(1, 10), 70] for _ in range(3)]
    keys = sorted({*seeds, *(slip(rng, key) for key in seeds * 5)})
    store.put(sighting(str(n), plate=key) for n, key in enumerate(keys))
    store.put([sighting("unread", plate=None, track="A1")])
    for key in [*seeds, *(slip(rng, key) for key in seeds)]:
        assert sorted(store.plates_near(key)) == [other for other in keys if is_near(key, other)], key
    for key in (key[:20] for key in seeds * 4):
        glob = "".join(rng.choice([letter] * 4 + ["?", "*"]) for letter in key)
        if sum(letter.isalnum() for letter in glob) >= 2 and (pattern := parse_pattern(glob)):
            assert sorted(store.plates_like(pattern)) == list(filter(pattern.matches, keys)), glob
    for pattern in map(Pattern, ("*A1*", "*A*1*", "?A1", "A1*", "*A1", "*A?1?")):
        assert sorted(store.plates_like(pattern)) == list(filter(pattern.matches, keys)), pattern


def test_forgotten_plate_is_no_longer_matched_until_it_is_seen_again(store):
    store.put([sighting("a"), sighting("b", plate="AB 124")])
    store.remove(["a"])
    store.forget_plate("AB123")
    store.forget_plate("NEVERSEEN")
    assert list(store.plates_like(Pattern("*B12*"))) == list(store.plates_near("AB123")) == ["AB124"]
    store.put([sighting("c")])
    assert sorted(store.plates_like(Pattern("*B12*"))) == ["AB123", "AB124"]
