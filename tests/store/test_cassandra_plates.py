from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.patterns import Pattern, is_near
from roadmesh.query.queries import trajectory
from roadmesh.store.cassandra import rotations, shards
from tests.stores import STORE_FIXTURES, sighting

pytest_plugins = STORE_FIXTURES

keys = st.text("A1Ж京", min_size=1, max_size=9) | st.text("A1", min_size=31, max_size=34)


def is_in(slices, key):
    return any(first <= code <= last for first, last in slices for code in rotations.codes(key))


@given(keys, st.data())
def test_slices_hold_every_plate_that_matches(key, data):
    glob = "".join(data.draw(st.sampled_from([c, c, "?", "*", c + "*"])) for c in key)
    assert not Pattern(glob).runs or is_in(rotations.slices_like(Pattern(glob)), key)
    for n in range(len(key) + 1):
        before, rest = key[:n], key[n:]
        for slip in (rest[1:], "Z" + rest[1:], "Z" + rest, rest[1:2] + rest[:1] + rest[2:]):
            assert is_near(before + slip, key)
            assert is_in(rotations.slices_near(before + slip), key)


def test_slices_leave_out_other_plates():
    for glob in ("AB?2*", "*123*", "*CDE", "*A*B*"):
        assert not is_in(rotations.slices_like(Pattern(glob)), "XY89ZZZ")
    assert not is_in(rotations.slices_near("AB12CDE"), "BAB12CD")


def test_plate_is_filed_once_however_often_and_by_whomever_it_is_seen(keyspace):
    with keyspace.open(retention_days=1) as one, keyspace.open(retention_days=5) as other:
        one.put([sighting("a"), sighting("b")])
        assert all(86_000 < ttl <= 2 * 86_400 + 60 for (ttl,) in keyspace.select("ttl(plate)", "rotations"))
        other.put([sighting("c")])
        one.put([sighting("d")])
    lives = [ttl for (ttl,) in keyspace.select("ttl(plate)", "rotations")]
    assert len(lives) == len("AB123") + 1
    assert all(5 * 86_400 - 400 < ttl <= 6 * 86_400 + 60 for ttl in lives)
    assert not any(b"B1" in code for (code,) in keyspace.select("code", "rotations"))


def test_many_plates_fill_no_partition_past_the_limit(keyspace, monkeypatch):
    monkeypatch.setattr(shards, "PARTITION_ROWS", 4)
    plates = [f"AB{n}" for n in range(100, 200)]
    with keyspace.open() as store:
        store.put(sighting(plate, plate=plate) for plate in plates)
        assert list(store.plates_like(Pattern("*B1*"))) == plates
    assert max(Counter(keyspace.select("shard", "rotations")).values()) <= 20


def test_writer_files_a_plate_again_that_another_has_forgotten(keyspace):
    with keyspace.open() as one, keyspace.open() as other:
        one.put([sighting()])
        other.forget_plate("AB123")
        assert list(trajectory(other, "AB123")) == [sighting()]
        other.remove(["a"])
        other.forget_plate("AB123")
        assert not list(one.plates_near("AB123"))
        one.put([sighting("b")])
        assert list(other.plates_near("AB123")) == ["AB123"]
        assert list(trajectory(other, "AB123")) == [sighting("b")]
