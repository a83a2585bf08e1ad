import pytest

from roadmesh.domain.area import Area
from roadmesh.domain.patterns import is_near, parse_pattern
from roadmesh.domain.period import Period
from roadmesh.query import witness
from roadmesh.query.confusions import difference
from roadmesh.rpc.messages import to_area, to_period
from roadmesh.store.search import Search
from roadmesh.v1 import query_pb2 as pb
from tests.query.asking import LAT, LON, items, jumble, north, seen, stub
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES

Match = pb.SearchResponse.Match


def score(found, plate, near):
    if not plate:
        return 1
    if pattern := parse_pattern(plate):
        return int(pattern.matches(found or ""))
    return difference(plate, found).score if found == plate or (near and is_near(plate, found or "")) else 0


@each_store
@pytest.mark.parametrize("head_start_s", [-1e9, 1e9], ids=["by hour", "by plate"])
def test_matches_are_those_of_a_scan(store, monkeypatch, head_start_s):
    monkeypatch.setattr(witness, "_HEAD_START_S", head_start_s)
    city = jumble(3)
    city += [seen(plate, 600) for plate in ("AB8", "ABB", "AB3", "XY5")]
    store.put(city)
    narrow = Search(
        Area(LAT, LON, north(5000), LON), Period(0, 3 * HOUR_MS, True), colors=frozenset({"gray"})
    )
    for plate, near in [("", False), ("AB8", False), ("AB8", True), ("AB*", False), ("?Y5*", False)]:
        for search, colors in [(Search(), []), (narrow, ["dark silver"])]:
            scored = [(score(s.plate, plate, near), s.time_ms, s.id) for s in city if search.admits(s)]
            expected = [(value, id) for value, _, id in sorted(scored, reverse=True) if value]
            assert expected
            for offset, limit in [(0, 0), (0, 3), (7, 20), (0, len(expected)), (len(expected), 1)]:
                request = pb.SearchRequest(plate=plate, near=near, offset=offset, limit=limit)
                where = {"area": to_area(search.area), "period": to_period(search.period)}
                request.MergeFrom(pb.SearchRequest(**where, filter={"colors": colors}))
                pages, end = list(stub(store).Search(request)), offset + (limit or 1000)
                assert [(m.score, m.sighting.id) for m in items(pages, "matches")] == expected[offset:end]
                assert pages[-1].more == (len(expected) > end)


def test_near_matches_are_ranked_marked_and_explained(embedded):
    plates = ["KT-580", "KT5B0", "KT530", "TK580", "KT58", "KT5X0", "KT5XX"]
    embedded.put(seen(plate, n) for n, plate in enumerate(plates))
    matches = items(stub(embedded).Search(pb.SearchRequest(plate="kt 58o", near=True)), "matches")
    assert [(m.sighting.plate, m.kind, m.difference) for m in matches] == [
        ("KT-580", Match.KIND_EXACT, ""),
        ("KT5B0", Match.KIND_NEAR, "has B for 8 at position 4, which look alike"),
        ("KT530", Match.KIND_NEAR, "has 3 for 8 at position 4, which look alike"),
        ("TK580", Match.KIND_NEAR, "has TK for KT at position 1, swapped"),
        ("KT58", Match.KIND_NEAR, "lacks the 0 at position 5"),
        ("KT5X0", Match.KIND_NEAR, "has X for 8 at position 4"),
    ]
    assert difference("KT58", "KT598").text == "has an extra 9 at position 4"


def test_only_the_last_page_says_that_there_are_more(embedded):
    embedded.put(seen(f"AB{n}", n) for n in range(1001))
    for plate, kind in [("AB*", Match.KIND_PATTERN), (" ", Match.KIND_UNSPECIFIED)]:
        pages = list(stub(embedded).Search(pb.SearchRequest(plate=plate)))
        assert [(len(page.matches), page.more) for page in pages] == [(500, False), (500, True)]
        assert {match.kind for match in items(pages, "matches")} == {kind}


def test_pattern_that_fits_very_many_plates_does_not_read_them_all(embedded, monkeypatch):
    monkeypatch.setattr(witness, "_HEAD_START_S", 0)
    embedded.put(seen(f"AB{n}", 10 * n) for n in range(5000))
    read, of_plate = [], embedded.of_plate
    monkeypatch.setattr(embedded, "of_plate", lambda key, search: read.append(key) or of_plate(key, search))
    monkeypatch.setattr(witness.time, "perf_counter", iter(range(10**6)).__next__)
    matches = items(stub(embedded).Search(pb.SearchRequest(plate="AB*", limit=2)), "matches")
    assert [match.sighting.plate for match in matches] == ["AB4999", "AB4998"]
    assert len(read) < 10
