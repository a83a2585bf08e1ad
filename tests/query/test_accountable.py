"""What every question has in common: the gate, the audit log and coverage."""

import json
import time
from contextlib import suppress
from dataclasses import replace

import pytest
from google.protobuf.message import Message

from roadmesh.access.audit import AuditLog
from roadmesh.access.caller import Caller, caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.area import Area
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.rpc.messages import to_area
from roadmesh.store.coverage import ImportCoverage
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_CONSUMER, ROLE_DEVELOPER
from tests.query.asking import LAT, LON, items, north, seen, stub
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES

NOW_S = time.time() // 3600 * 3600
RECENT_S, OLD_S = NOW_S - 5 * 3600, NOW_S - 50 * 3600
DAYS = {"from_ms": int(OLD_S * 1000) - HOUR_MS, "to_ms": int(NOW_S * 1000), "present": True}
LATELY = DAYS | {"from_ms": int(RECENT_S * 1000)}
ROAD = to_area(Area(LAT - 0.001, LON - 0.01, north(20_000), LON + 0.01))
QUESTIONS = [
    ("sightings", pb.SightingsRequest()),
    ("trajectory", pb.TrajectoryRequest(plate="AB8")),
    ("count", pb.CountRequest(period=DAYS, split=True, step="1h")),
    ("congestion", pb.CongestionRequest(area=ROAD, period=LATELY, rows=2, cols=1, delay=True)),
    ("search", pb.SearchRequest(plate="AB8", near=True, limit=4)),
    ("search", pb.SearchRequest(plate="AB*", limit=4)),
    ("journeys", pb.JourneysRequest()),
    ("journeys", pb.JourneysRequest(filter={"camera": "m0"}, whole_trips=True)),
    ("companions", pb.CompanionsRequest(plate="AB8", min_places=1)),
    ("clones", pb.ClonesRequest()),
    ("clones", pb.ClonesRequest(plate="AB8")),
]
ONE_DAY_BACK = {"access": {"lookback_days": {"consumer": 1}}}


def ask(service, name, request):
    answer = getattr(service, name.title())(request)
    return [answer] if isinstance(answer, Message) else list(answer)


def findings(service, name, request):
    """The answer, less what it says of coverage."""
    responses = ask(service, name, request)
    for response in responses:
        for part in [response, *getattr(response, "steps", ()), *getattr(response, "cells", ())]:
            for field in ("coverage", "watched", "no_data"):
                with suppress(ValueError):
                    part.ClearField(field)
    return responses


def town():
    jam = [seen(f"V{n}", RECENT_S + 600 + n, 0, 15, direction="left") for n in range(5)]
    return [*(seen("AB8", RECENT_S + 60 * n, 700 * n, color="red") for n in range(4)), *jam]


def case(start_s, **fields):
    """A twin, a companion, near plates and free flow: something for every question."""
    fields |= {"color": "blue", "direction": "left", "recording": "case"}
    twin = [seen("AB8", start_s + 70 + n, 9000 * (n % 2), **fields) for n in range(7)]
    others = [seen("ABB", start_s + 1 + 60 * n, 700 * n, **fields) for n in range(3)]
    return [*twin, *others, *(seen(f"W{n}", start_s - 900 + n, 0, 2, **fields) for n in range(5))]


def claim(store, **source):
    caller.set(Caller("detective", ROLE_DEVELOPER))
    Gate(store, Config()).claim(**source, private=True)


@each_store
@pytest.mark.parametrize("secret", ["recording", "camera", "old"])
def test_what_is_hidden_changes_no_answer(store, secret):
    def answers(name, role):
        return [findings(stub(store, name, role, **ONE_DAY_BACK), *question) for question in QUESTIONS]

    store.put(town())
    before = answers("clerk", ROLE_CONSUMER)
    hidden = case(OLD_S if secret == "old" else RECENT_S)
    if secret == "camera":
        hidden = [replace(s, camera=f"covert-{s.camera}") for s in hidden]
        for camera in {s.camera for s in hidden}:
            claim(store, camera=camera)
    elif secret == "recording":
        claim(store, recording="case")
    store.put(hidden, {hidden[0].id: b"jpeg"})
    assert answers("clerk", ROLE_CONSUMER) == before

    owners = zip(QUESTIONS, answers("detective", ROLE_DEVELOPER), before, strict=True)
    unchanged = {name for (name, _), theirs, clerks in owners if theirs == clerks}
    assert unchanged <= {"count", "congestion", "journeys", "search"}
    assert ({"count", "congestion"} & unchanged) == (set() if secret == "old" else {"count", "congestion"})

    crop, listing = (
        pb.GetCropRequest(sighting_id=hidden[0].id),
        pb.RecordingSightingsRequest(recordings=["case"]),
    )
    clerk = stub(store, "clerk", ROLE_CONSUMER, **ONE_DAY_BACK)
    with pytest.raises(NotFoundError, match=r"^there is no crop of that sighting$"):
        clerk.GetCrop(crop)
    assert items(clerk.RecordingSightings(listing), "sightings") == []
    file = clerk.Export(pb.ExportRequest(format="FORMAT_CSV", sightings={}))
    assert b"ABB" not in (data := b"".join(part.data for part in file)) and b"AB8" in data
    detective = stub(store, "detective", ROLE_DEVELOPER)
    assert detective.GetCrop(crop).jpeg == b"jpeg"
    assert len(items(detective.RecordingSightings(listing), "sightings")) == len(hidden)


def test_private_camera_is_counted_where_it_is_named(embedded):
    claim(embedded, camera="m700")
    embedded.put(town())
    for name, expected in [("detective", 1), ("clerk", 0)]:
        service = stub(embedded, name, ROLE_DEVELOPER)
        assert service.Count(pb.CountRequest(filter={"camera": "m700"})).vehicles == expected
        named = items(service.Journeys(pb.JourneysRequest(filter={"camera": "m700"})), "routes")
        assert len(named) == 2 * expected


def test_stay_that_began_too_long_ago_is_counted_only_where_the_caller_may_look(embedded):
    embedded.put([seen("P1", OLD_S, stay_s=NOW_S - OLD_S)])
    clerk = stub(embedded, "clerk", ROLE_CONSUMER, **ONE_DAY_BACK)
    steps = clerk.Count(pb.CountRequest(period=DAYS, step="1h")).steps
    earliest_ms = (time.time() - 86_400) * 1000
    assert {(s.vehicles, s.no_data) for s in steps if s.to_ms < earliest_ms - HOUR_MS} == {(0, True)}
    assert {(s.vehicles, s.no_data) for s in steps if s.from_ms > earliest_ms} == {(1, False)}
    then = DAYS | {"to_ms": int(OLD_S * 1000) + HOUR_MS}
    count = clerk.Count(pb.CountRequest(period=then, step="1h", split=True))
    assert (count.vehicles, count.no_data) == (0, True)
    assert items(clerk.Trajectory(pb.TrajectoryRequest(plate="P1", period=then)), "sightings") == []


def imported(store, sightings, recording="r"):
    covered = ImportCoverage(recording, "file.csv")
    for sighting in sightings:
        covered.add(sighting)
    store.put(sightings)
    covered.save(store)


def test_extent_and_runs_leave_out_what_is_hidden(embedded):
    assert stub(embedded).GetExtent(pb.GetExtentRequest()) == pb.GetExtentResponse()
    claim(embedded, recording="case")
    claim(embedded, camera="covert")
    imported(embedded, [seen("P1", OLD_S), seen("P1", RECENT_S)])
    imported(embedded, [seen("P2", NOW_S, 50_000, recording="case")], "case")
    imported(embedded, [seen("P3", NOW_S, 50_000, recording="filmed", camera="covert")], "filmed")
    embedded.begin_run(["r", "case", "filmed"], "s", "l")
    runs = pb.RunsRequest(recordings=["r", "case", "filmed"])
    clerk = stub(embedded, "clerk", ROLE_CONSUMER, **ONE_DAY_BACK)
    extent = clerk.GetExtent(pb.GetExtentRequest())
    assert extent.area.south <= LAT <= extent.area.north < north(10_000)
    assert (NOW_S - 86_400) * 1000 <= extent.period.from_ms < extent.period.to_ms < NOW_S * 1000
    assert set(clerk.Runs(runs).runs) == {"r"}
    detective = stub(embedded, "detective", ROLE_DEVELOPER)
    assert detective.GetExtent(pb.GetExtentRequest()).area.north >= north(50_000)
    assert len(detective.Runs(runs).runs) == 3


def test_zero_is_a_count_only_where_something_was_watching(embedded):
    imported(embedded, [seen("P1", 0, label="car"), seen("P2", 3 * 3600 - 1, label="car")])
    service = stub(embedded)
    count = service.Count(pb.CountRequest(period={"from_ms": 0, "to_ms": 5 * HOUR_MS}, step="1h"))
    assert [None if step.no_data else step.vehicles for step in count.steps] == [1, 0, 1, None, None]
    buses = {"labels": ["bus"]}
    assert not service.Count(pb.CountRequest(filter=buses)).no_data
    assert service.Count(pb.CountRequest(period={"from_ms": 9 * HOUR_MS})).no_data
    cells = items(service.Congestion(pb.CongestionRequest(area=ROAD, rows=2, cols=1, filter=buses)), "cells")
    assert [(cell.vehicles, cell.no_data, cell.watched > 0) for cell in cells] == [
        (0, False, True),
        (0, True, False),
    ]


@pytest.mark.parametrize(("name", "request_"), QUESTIONS)
def test_question_is_audited_once_and_says_its_coverage_though_nothing_is_found(embedded, name, request_):
    export = pb.ExportRequest(format="FORMAT_GEOJSON", **{name: request_})
    assert ask(stub(embedded), name, request_)[0].coverage.summary
    parts = ask(stub(embedded), "export", export)
    assert parts[0].coverage.summary
    assert json.loads(b"".join(part.data for part in parts))["type"] == "FeatureCollection"
    assert ask(stub(embedded), "export", pb.ExportRequest(format="FORMAT_CSV", **{name: request_}))[0].data
    with pytest.raises(InputError, match="needs a format"):
        ask(stub(embedded), "export", pb.ExportRequest(**{name: request_}))
    plates = json.dumps([request_.plate] if getattr(request_, "plate", "") else [])
    entries = [(entry.action, entry.plates.text) for entry in AuditLog(embedded).newest_first()]
    assert entries == [("export", plates), ("export", plates), (name, plates)]
    for question in [(name, request_), ("export", export)]:
        with pytest.raises(DeniedError, match="purpose"):
            ask(stub(embedded, access={"purpose_required": True}), *question)


def test_trajectory_says_which_cameras_read_no_plates(embedded):
    imported(embedded, [seen(None, 0)])
    [answer] = stub(embedded, count_only=True).Trajectory(pb.TrajectoryRequest(plate="AB8"))
    assert "no plates: m0" in answer.coverage.summary
