import json
import sqlite3
import time
from contextlib import closing

from roadmesh.config import Config
from roadmesh.domain.times import parse_time
from roadmesh.ingest.spool import Spool
from roadmesh.privacy.embedded_log import forget
from roadmesh.privacy.retention import sweep, sweep_if_due
from roadmesh.privacy.topics import topics_remain
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.source import committed
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import DEAD_LETTERS, SIGHTINGS
from roadmesh.store import open_store
from roadmesh.v1 import records_pb2 as pb
from tests.privacy.rig import holding
from tests.stores import HOUR_MS, sighting
from tests.support import eventually

DAY_MS = 86_400_000
RUN = Run("gate", "s", {})


def entry(id, plate, **fields):
    return Entry(SIGHTINGS, id, pb.SightingRecord(id=id, plate=plate, **fields).SerializeToString())


def age_records(folder, days):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db, db:
        db.execute("UPDATE records SET written_s = written_s - ?", (days * 86_400,))


def test_expired_plate_and_crop_are_in_no_file_while_the_store_is_still_open(tmp_path):
    config = Config(data=tmp_path, retention_days=0.2 / 86_400, log_retention_days=30)
    with open_store(config) as store, SqliteLog(tmp_path) as log:
        store.put([sighting("a", plate="QX7 GONE")], {"a": b"its crop" * 999})
        log.commit(RUN, "vision", [entry("a", "QX7 GONE")], Checkpoint(finished=True))
        assert holding(tmp_path, b"QX7")
        time.sleep(0.3)
        sweep(store, config)
        assert holding(tmp_path, b"QX7", b"its crop") == []


def test_run_that_keeps_growing_loses_its_old_plates_when_a_command_finds_a_sweep_due(tmp_path):
    config = Config(data=tmp_path)
    with open_store(config) as store, SqliteLog(tmp_path) as log:
        for plate in ("OLD1", "OLD2"):
            log.commit(RUN, "vision", [entry("a", plate)], Checkpoint())
            age_records(tmp_path, 91)
            log.commit(RUN, "vision", [entry("b", "NEW")], Checkpoint())
            sweep_if_due(store, config)
        assert [record.value.plate for record in committed(log, RUN, SIGHTINGS)] == ["NEW", "OLD2", "NEW"]


def test_log_forgets_one_vehicle_and_can_still_be_resumed(tmp_path):
    retracted = pb.SightingRecord.STATE_RETRACTED
    letter = pb.DeadLetterRecord(stage="detect", topic="frames", value=b"SECRET frame")
    entries = [
        *(entry("a", "", crop=b"SECRET crop"), entry("a", "SE CRET"), entry("z", "ZZ9", crop=b"kept")),
        entry("joined", "", state=retracted, crop=b"SECRET crop"),
        entry("", "", progress=pb.Progress(jpeg=b"SECRET frame", spans=[{"to_ms": 5}])),
        Entry(DEAD_LETTERS, "1", letter.SerializeToString()),
    ]
    scene = {"visits": [{"reads": [{"text": "SECRET"}]}, {"reads": [{"text": "ZZ9"}]}]}
    with SqliteLog(tmp_path) as log:
        saved = Checkpoint({"segments": 4}, snapshots={"recognize": json.dumps(scene).encode(), "x": b"\xff"})
        log.commit(RUN, "vision", entries, saved)
        forget(log, [], "SECRET")
        log.scrub()
        assert holding(tmp_path, b"CRET") == []
        records = [record.value for record in committed(log, RUN, SIGHTINGS)]
        assert [(one.id, one.crop) for one in records] == [
            ("a", b""),
            ("z", b"kept"),
            ("joined", b""),
            ("", b""),
        ]
        assert records[-1].progress.spans[0].to_ms == 5
        assert (
            json.loads(log.checkpoint(RUN, "vision").snapshots["recognize"])["visits"] == scene["visits"][1:]
        )


def test_spool_keeps_no_video_that_it_has_passed_on_or_that_is_too_old(tmp_path):
    def segment(time_ms, data):
        return pb.SegmentRecord(
            time_ms=time_ms, packets=[pb.Packet(data=data * 9999, time_us=time_ms * 1000)]
        )

    with Spool(tmp_path, 10**7) as spool:
        feed = spool.live("gate")
        feed.add(segment(1000, b"first"))
        feed.add(segment(2000, b"second"))
        feed.end()
        spool.trim(spool.read(0, 1)[0].number)
    assert (holding(tmp_path, b"first"), holding(tmp_path, b"second")) == ([], ["spool.sqlite"])
    with Spool(tmp_path, 10**7, keep_s=0) as spool:
        assert ([row.is_last for row in spool.read(0, 10**7)], spool.used_bytes < 99) == ([True], True)
        assert holding(tmp_path, b"second") == []


def test_kafkas_topics_are_shortened_when_retention_is_lowered(kafka, tmp_path):
    config = Config(data=tmp_path, kafka=kafka, retention_days=3, log_retention_days=30)
    with Cluster(kafka) as cluster, Admin(cluster, retention_days=30) as admin, open_store(config) as store:
        admin.create_group("town")
        admin.create_state("town", "recognize")
        before, limit_ms = admin.kept_ms(), 3 * DAY_MS + HOUR_MS
        sweep(store, config)
        eventually(lambda: max(admin.kept_ms().values()) <= limit_ms)
        segments = next(name for name in before if ".segments." in name)
        state = admin._camera_settings()[admin.state_topic("town", "recognize")]
        assert admin.kept_ms()[segments] == before[segments]
        assert (state["cleanup.policy"], state["min.insync.replicas"]) == ("compact,delete", "1")
        assert 2 * DAY_MS < parse_time(topics_remain(config, 0).split("until ")[1].split()[0]) <= limit_ms
