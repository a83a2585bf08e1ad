"""Alerts, watchlists, queries and what the watch stage reads and saves."""

import csv
import sqlite3
import time
from contextlib import closing
from operator import methodcaller

from roadmesh.config import Config
from roadmesh.domain.times import now_ms
from roadmesh.privacy.embedded_log import forget
from roadmesh.privacy.holds import Holds
from roadmesh.privacy.retention import sweep
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.source import committed
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import DEAD_LETTERS, OBJECTS
from roadmesh.store import open_store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.webhooks import WebhookBook
from roadmesh.store.notes import Lane, Note, Notes
from roadmesh.store.standing import QueryBook
from roadmesh.store.watchlists.heads import Heads
from roadmesh.v1 import privacy_pb2 as pb
from roadmesh.v1 import records_pb2 as records
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.watch.alerts.raiser import Raiser
from roadmesh.watch.standing.saved import Saved, packed, unpacked
from tests.privacy.rig import holding, received
from tests.stores import STORE_FIXTURES, each_store, sighting
from tests.watch.lists.filling import entry, fill

pytest_plugins = STORE_FIXTURES

MINE, OTHER = sighting("a", plate="AB 123X"), sighting("z", plate="ZZ 999", time_ms=5000, recording="other")
ERASE = pb.ErasePlateRequest(plate="ab-i23x")
RUN = Run("gate", "s", {})


def alert(id, *sightings, time_ms=None, unread=False, **fields):
    objects = [
        {
            "sighting": one.id,
            "plate": "" if unread else one.plate,
            "camera": one.camera,
            "recording": one.recording,
            "time_ms": time_ms or one.time_ms,
        }
        for one in sightings
    ]
    crops = [f"crop of {one.id}".encode() for one in sightings]
    return Alert(id=id, time_ms=time_ms or 5000, objects=objects, **fields), crops


def raise_all(store):
    store.put([MINE, OTHER])
    hit = {"plate": "AB123X", "reason": "=stolen"}
    raised = [
        alert("hit", MINE, hits=[hit], kind=Alert.KIND_WATCHLIST, name="stolen"),
        alert("early", MINE, unread=True),
        alert("pair", OTHER, MINE, summary="ZZ 999, then AB 123X", values={"first": "ZZ 999"}),
        alert("near", OTHER, hits=[hit, {"plate": "ZZ998", "reason": "ZZ"}]),
        alert("total", values={"who": "AB 123X"}),
        alert("other", OTHER),
    ]
    Raiser(store, Config()).add_all(raised)
    return [one for one, _ in raised]


def ids(store):
    return sorted(one.id for one in AlertLog(store).newest_first())


def add_query(store, name, where):
    query = StandingQuery(name=name, text=f"SELECT Object FROM Data_stream WHERE {where}", purpose="case 7")
    QueryBook(store.shelves).change(name, lambda _: query)


@each_store
def test_erasure_takes_alerts_crops_and_notes(store, service):
    hit, *_, other = raise_all(store)
    log, notes, lane = AlertLog(store), Notes(store.shelves), Lane("pairs", 0, 10_000)
    for id, key in {"unstored": "AB123X", "z": "ZZ999"}.items():
        notes.keep(Note(id, 1000, key, key.encode()), "", [lane], 60)
    assert service.ErasePlate(pb.ErasePlateRequest(plate="AB123X", dry_run=True)).alerts == 5
    assert log.crop(hit, 0) == b"crop of a"
    assert service.ErasePlate(ERASE).alerts == 5
    assert (ids(store), log.crop(hit, 0), log.crop(other, 0)) == (["other"], None, b"crop of z")
    assert list(notes.between(lane, 0, 2000, None)) == [b"ZZ999"]
    Raiser(store, Config()).add(*alert("replayed under another id", MINE))
    assert ids(store) == ["other"]


@each_store
def test_erasure_reports_what_still_watches_for_the_plate_and_deletes_expired_entries(store, service):
    raise_all(store)
    fill(store, "stolen", ["AB 123X", "ZZ999"])
    fill(store, "lapsed", [entry("AB123X", expires_ms=(end_ms := now_ms() + 1000)), "AB123Y"])
    add_query(store, "mine", "Object.plate IN ('Q1', 'ab 123-x')")
    add_query(store, "longer", "Object.plate = 'AB123XY'")
    for name, plate in {"own": "AB123X", "all": ""}.items():
        WebhookBook(store.shelves).change(
            name, lambda h, p=plate: setattr(h.webhook.filter, "plate", p), True
        )
    time.sleep(max(end_ms + 1 - now_ms(), 0) / 1000)
    remains = [text for text in service.ErasePlate(ERASE).remains if "Cassandra" not in text]
    expected = ["watchlist 'stolen' lists it for Unit 4", "query 'mine'", "webhook 'own'", "2 webhooks"]
    assert all(part in text for part, text in zip(expected, remains, strict=True))
    assert [watchlist.name for watchlist, _ in Heads(store.shelves).of_plate("AB123X")] == ["stolen"]


@each_store
def test_disclosure_has_alerts_entries_and_queries_and_nothing_of_another_vehicle(store, service):
    raise_all(store)
    fill(store, "stolen", [entry("AB123X", reason="=stolen"), "ZZ999"])
    add_query(store, "both", "Object.plate IN ('ZZ999', 'AB123X')")
    files = received(service.ExportPlate(pb.ExportPlateRequest(plate="ab123x")))

    def rows(name, *columns):
        sheet = csv.DictReader(files[name].decode("utf-8-sig").splitlines())
        return [tuple(row[column] for column in columns) for row in sheet]

    alerts = [(*row, files.get(crop)) for *row, crop in rows("alerts.csv", "plate", "reasons", "crop")]
    assert alerts == [
        ("AB 123X", "'=stolen", b"crop of a"),
        ("", "", b"crop of a"),
        ("AB 123X", "", b"crop of a"),
        ("", "'=stolen", None),
        ("", "", None),
    ]
    assert rows("watchlists.csv", "watchlist", "owner", "reason") == [("stolen", "Unit 4", "'=stolen")]
    assert rows("queries.csv", "name", "purpose") == [("both", "case 7")]
    assert not any(b"ZZ" in content or b"crop of z" in content for content in files.values())


@each_store
def test_removing_a_recording_takes_the_alerts_that_show_it(store, service):
    raise_all(store)
    service.Amend(pb.AmendRequest(recording="r", remove=True))
    assert ids(store) == ["near", "other", "total"]


@each_store
def test_removing_a_period_takes_later_alerts_of_its_vehicles_even_after_a_shift(store, service):
    store.put([MINE, OTHER])
    raised = [alert("late", MINE, time_ms=3000), alert("jam", camera="gate", time_ms=1500), alert("z", OTHER)]
    Raiser(store, Config()).add_all(raised)
    service.Amend(pb.AmendRequest(camera="gate", shift_ms=60_000))
    assert ids(store) == ["jam", "late", "z"]
    service.Amend(pb.AmendRequest(camera="gate", period={"from_ms": 60_000, "to_ms": 62_000}, remove=True))
    assert ids(store) == ["z"]


@each_store
def test_hold_keeps_its_vehicles_alerts_and_first_verdicts_until_it_is_released(store, service):
    raise_all(store)
    joined = sighting("retracted", plate="ab123x")
    Raiser(store, Config()).add_all([alert("joined", joined), alert("later", joined, time_ms=9**9)])
    log, asked = AlertLog(store), pb.CreateHoldRequest(name="case", plate="AB123X")
    assert service.CreateHold(asked).hold.alerts == 4
    for verdict in Alert.VERDICT_CONFIRMED, Alert.VERDICT_DISMISSED:
        log.edit(log.get("hit"), methodcaller("MergeFrom", Alert(verdict=verdict, reviewed_ms=1)))
        service.CreateHold(asked)
    assert "with any alerts" in " ".join(service.ErasePlate(ERASE).remains)
    assert ids(store) == ["other"]

    files = received(service.ExportHold(pb.ExportHoldRequest(name="case")))
    sheet = csv.DictReader(files["alerts.csv"].decode("utf-8-sig").splitlines())
    assert [(row["sighting"], row["reasons"], row["verdict"], files[row["crop"]]) for row in sheet] == [
        ("a", "", "", b"crop of a"),
        ("a", "'=stolen", "confirmed", b"crop of a"),
        ("a", "", "", b"crop of retracted"),
        ("a", "", "", b"crop of a"),
    ]
    assert not any(b"ZZ" in content or b"crop of z" in content for content in files.values())
    disclosed = received(service.ExportPlate(pb.ExportPlateRequest(plate="AB123X")))
    assert disclosed["holds/1/alerts.csv"] == files["alerts.csv"]

    service.ReleaseHold(pb.ReleaseHoldRequest(name="case"))
    assert (Holds(store).alerts("case"), Holds(store).crop("case", "hit-0")) == ([], None)


def frame(*objects, **fields):
    record = OBJECTS.end_of_frame(7, records.FRAME_STATUS_ANALYSED, objects=objects, **fields).value
    return Entry(OBJECTS, "7", record.SerializeToString())


def test_frames_and_the_checkpoint_lose_one_vehicle_and_keep_the_others(tmp_path):
    mine, other = {"id": "1", "sighting": "a"}, {"id": "2", "sighting": "z", "plate": "ZZ9"}
    joined = {"id": "joined", "state": "STATE_RETRACTED", "crop": b"SECRET crop"}
    read = frame(mine | {"plate": "SE CRET"}, other, sightings=[{"id": "a", "plate": "SE CRET"}, joined])
    letter = records.DeadLetterRecord(stage="watch", topic=OBJECTS.data_name, value=read.value)
    likely = frame(mine | {"likely_plate": "SE CRET"})
    entries = [likely, read, Entry(DEAD_LETTERS, "7", letter.SerializeToString())]
    stays = [{"id": "1", "track": "", "plate": key, "last_ms": 7} for key in ("SECRET", "ZZ9")]
    saved = Checkpoint(snapshots={"watch": packed(Saved(stays={"stays": stays}), b"")})
    for number, (sighting_ids, key) in enumerate([(["a"], ""), ([], "SECRET")]):
        with SqliteLog(folder := tmp_path / str(number)) as log:
            log.commit(RUN, "watching", entries, saved)
            forget(log, sighting_ids, key)
            log.scrub()
            assert holding(folder, b"CRET") == []
            _, last = [record.value for record in committed(log, RUN, OBJECTS)]
            assert ([one.plate for one in last.objects], last.HasField("marker")) == (["ZZ9"], True)
            state, _ = unpacked(log.checkpoint(RUN, "watching").snapshots["watch"])
            assert [stay.plate for stay in state.stays.stays] == ["", "ZZ9"]


def test_expired_alerts_entries_and_frames_are_in_no_file(tmp_path):
    config = Config(data=tmp_path, retention_days=0.3 / 86_400, log_retention_days=30)
    traces = (b"AB 123X", b"crop of a", b"LAPSED", b"1NV1EW")
    with open_store(config) as store, SqliteLog(tmp_path) as log:
        Raiser(store, config).add(*alert("hit", MINE))
        fill(store, "stolen", [entry("LAPSED", expires_ms=now_ms() + 1000), "STAYS"])
        log.commit(RUN, "vision", [frame({"plate": "1NV1EW"})], Checkpoint())
        assert all(holding(tmp_path, trace) for trace in traces)
        with closing(sqlite3.connect(tmp_path / "site.sqlite")) as db, db:  # A crop has a minute to spare.
            db.execute("UPDATE shelves SET expires_s = expires_s - 60")
        time.sleep(1)
        sweep(store, config)
        assert holding(tmp_path, *traces) == [] and holding(tmp_path, b"STAYS")
