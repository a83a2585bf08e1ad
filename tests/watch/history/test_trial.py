import random
from collections import Counter
from dataclasses import replace

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.period import Period
from roadmesh.store.search import Hidden, Search
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.limits import FILE
from roadmesh.watch.history import across, trial
from roadmesh.watch.history.trial import try_query
from roadmesh.watch.language.parser import parse
from roadmesh.watch.sightings import join
from roadmesh.watch.sightings.seen import observed
from tests.stores import STORE_FIXTURES, each_store, sighting
from tests.watch.history.cases import START_MS, draw_case, draw_sightings, network_of, tracks_in, tried

pytest_plugins = STORE_FIXTURES
on_sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)

EVERY = "SELECT Object FROM Sightings"
TWICE = "SELECT SEQ(Object[1], Object[2]) FROM Sightings WHERE Object[1].plate = Object[2].plate"
FRAME_MS, DAY_MS = 200, 86_400_000
ON_FRAMES = (
    "SELECT Object FROM Data_stream WHERE Object.color = 'red'",
    "SELECT Object[1], Object[2] FROM Data_stream WHERE Object[1].label = 'car' AND Object[2].color = 'red'",
    "SELECT Object[1], Object[2], Object[3] FROM Data_stream WHERE Object[1].plate NEAR Object[3].plate",
    "SELECT SEQ(Object[2], Object[1]) FROM Data_stream WHERE Object[1].label != Object[2].label",
    "SELECT COUNT(Object) FROM Data_stream WHERE COUNT(Object) >= 2 FOREACH_FRAME",
    "SELECT COUNT(Object) FROM Data_stream WHERE Object.label = 'car' AND COUNT(Object) = 1 FOREACH_FRAME",
    "SELECT Object.label, COUNT(Object) FROM Data_stream GROUP BY Object.label",
)


def on_day(sightings, day):
    """So that cases can share a store."""
    shift_ms = day * DAY_MS
    moved = [
        replace(
            one,
            id=f"{day}-{one.id}",
            time_ms=one.time_ms + shift_ms,
            last_seen_ms=one.last_seen_ms + shift_ms,
        )
        for one in sightings
    ]
    return moved, Search(period=Period(START_MS + shift_ms - 1000, START_MS + shift_ms + 3_600_000))


@each_store
def test_history_gives_each_match_of_brute_force_once_oldest_first(store, monkeypatch):
    monkeypatch.setattr(join, "MAX_MATCHES", 10_000)  # Four objects of ten can be very many.
    total = 0
    for seed in range(8 if store.name.startswith("Cassandra") else 50):
        _, sightings, queries = draw_case(seed)
        sightings, search = on_day(sightings, seed)
        store.put(sightings)
        for asked in queries.values():
            matches, _ = tried(store, asked.text, search)
            assert tracks_in(matches) == Counter(asked.matches(sightings)), asked.text
            assert [match.time_ms for match in matches] == sorted(match.time_ms for match in matches)
            total += len(matches)
    assert total > 100


def frame_by_frame(text, sightings):
    for camera in {one.camera for one in sightings}:
        own = [one for one in sightings if one.camera == camera]
        engine, matches = Engine(network_of({"q": text}), FILE), []
        for tick in range(min(o.time_ms for o in own), max(o.last_seen_ms for o in own) + 1, FRAME_MS):
            matches += engine.frame(tick, [observed(o) for o in own if o.time_ms <= tick <= o.last_seen_ms])
        for match in matches + engine.finish():
            yield (
                camera,
                match.tick,
                [seen.id for seen in match.objects],
                sorted((match.totals or {}).items()),
            )


@on_sqlite
@pytest.mark.parametrize("query", ON_FRAMES)
def test_stays_give_what_every_frame_of_them_would(store, query):
    total = 0
    for seed in range(20):
        draw, stays = random.Random(seed), []
        for one in draw_sightings(draw, 12):
            first_ms = START_MS + draw.randrange(100) * FRAME_MS
            last_ms = first_ms + draw.choice((0, 1, 4, 10, 25, 80)) * FRAME_MS
            stays.append(replace(one, track=one.id, time_ms=first_ms, last_seen_ms=last_ms))
        stays, search = on_day(sorted(stays, key=lambda one: (one.time_ms, one.id)), seed)
        store.put(stays)
        text = f"{query} WITHIN_TIME_WINDOW {draw.choice(('1 frame', '2 frames', '0.9 s', '2 s', '7 s'))}"
        matches, _ = tried(store, text, search)
        found = [(m.camera, m.time_ms, [o.id for o in m.objects], sorted(m.values.items())) for m in matches]
        assert sorted(found) == sorted(frame_by_frame(text, stays)), (seed, text)
        total += len(found)
    assert total > 10


@on_sqlite
def test_a_run_goes_on_from_one_vehicle_to_the_next_though_frames_are_uneven(store):
    stays = [(0, 3000), (3203, 7000)]
    store.put(sighting(str(a), time_ms=START_MS + a, last_seen_ms=START_MS + b) for a, b in stays)
    text = (
        "SELECT COUNT(Object) FROM Data_stream WHERE COUNT(Object) >= 1 FOREACH_FRAME WITHIN_TIME_WINDOW 6 s"
    )
    assert [match.time_ms - START_MS for match in tried(store, text)[0]] == [5800]


@on_sqlite
def test_a_vehicle_that_was_already_parked_is_seen_when_the_period_begins(store):
    store.put([sighting(time_ms=START_MS - DAY_MS, last_seen_ms=START_MS + DAY_MS)])
    search = Search(period=Period(START_MS, START_MS + 120_000))
    (match,), summary = tried(store, "SELECT Object FROM Data_stream", search)
    assert match.time_ms == START_MS
    assert "an estimate" in summary
    minutes, _ = tried(store, "SELECT COUNT(Object) FROM Data_stream WITHIN_TIME_WINDOW 1 minute", search)
    assert [match.time_ms - START_MS for match in minutes] == [59_999, 119_999]
    assert tried(store, EVERY, search)[0] == []


@on_sqlite
@pytest.mark.parametrize(
    ("text", "need"),
    [
        ("SELECT LEFT(Object[1], Object[2]) FROM Data_stream", "the boxes"),
        ("SELECT Object.box FROM Data_stream", "the boxes"),
        ("SELECT AVG(Object.width) FROM Data_stream", "the boxes"),
        ("SELECT COUNT(Object) FROM Data_stream GROUP BY Object.zone", "the zones"),
        ("SELECT Object FROM Data_stream WHERE Object.confidence > 0.5", "the confidence"),
        ("SELECT COUNT(*) FROM Data_stream", "the number of detections"),
        (
            "SELECT COUNT(Object) FROM Data_stream WHERE COUNT(Object) < 2 FOREACH_FRAME",
            "the frames in which",
        ),
        ("SELECT Object FROM Data_stream WHERE Object.label IN ('car', 'person')", "people"),
        ("SELECT Object FROM Data_stream WHERE NOT Object.label != 'bicycle'", "people"),
    ],
)
def test_what_history_does_not_hold_is_refused_before_anything_is_read(store, text, need):
    with pytest.raises(InputError, match=f"needs {need}.*watch --video"):
        try_query(store, Config(), parse(text), Search())


@on_sqlite
def test_it_reads_only_the_period_the_camera_and_what_the_caller_may_see(store):
    rows = [
        ("in", {}),
        ("early", {"time_ms": 999}),
        ("late", {"time_ms": 2000}),
        ("yard", {"camera": "yard"}),
    ]
    store.put([*(sighting(id, **fields) for id, fields in rows), sighting("private", recording="hers")])
    search = Search(period=Period(1000, 2000), camera="gate", hidden=Hidden(recordings=frozenset({"hers"})))
    for text in (EVERY, "SELECT Object FROM Data_stream"):
        matches, summary = tried(store, text, search)
        assert [match.objects[0].sighting for match in matches] == ["in"]
        assert summary.startswith("1 match in 1 sighting,")


@on_sqlite
def test_the_summary_says_what_was_not_read(store):
    assert "no sightings" in tried(store, EVERY)[1]
    store.put(sighting(str(n), camera=None if n else "gate", label="sedan") for n in range(1200))
    matches, summary = tried(store, "SELECT Object FROM Data_stream WHERE Object.label = 'car'")
    assert len(matches) == 1
    assert "left out 1,199 sightings with no camera" in summary
    matches, summary = tried(store, f"{EVERY} LIMIT 501")
    assert len(matches) == 501
    assert "stopped at its LIMIT" in summary


@on_sqlite
def test_it_keeps_one_window_of_sightings_and_is_stopped_if_that_is_too_many(store, monkeypatch):
    monkeypatch.setattr(across, "MAX_NOTES", 20)
    store.put(sighting(str(n), time_ms=n * 1000, plate=f"P{n // 2}") for n in range(300))
    assert len(tried(store, f"{TWICE} WITHIN_TIME_WINDOW 10 s")[0]) == 150
    with pytest.raises(InputError, match=r"stopped at 1970-01-01T00:00:10.000Z: .* over 20 notes"):
        tried(store, f"{TWICE} WITHIN_TIME_WINDOW 11 s")


@on_sqlite
def test_a_query_that_would_be_stopped_live_is_stopped_here_after_its_matches_so_far(store, monkeypatch):
    monkeypatch.setattr(join, "MAX_MATCHES", 2)
    store.put(sighting(str(n), time_ms=n) for n in range(5))
    responses = try_query(store, Config(), parse(TWICE), Search())
    assert len(next(responses).matches) == 3
    with pytest.raises(InputError, match="over 2 matches"):
        next(responses)


@on_sqlite
def test_a_long_read_sends_messages_as_it_goes_though_they_may_be_empty(store, monkeypatch):
    monkeypatch.setattr(trial, "_SEND_EVERY", 10)
    store.put(sighting(str(n), time_ms=n, color="red" if n == 3 else None) for n in range(25))
    responses = try_query(store, Config(), parse(f"{EVERY} WHERE Object.color = 'red'"), Search())
    assert [(len(one.matches), bool(one.summary)) for one in responses] == [(1, False), (0, False), (0, True)]
