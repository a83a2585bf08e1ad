import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.log import Checkpoint, Entry
from roadmesh.runtime.sqlite_log import FORMAT_VERSION, SqliteLog
from tests.runtime.toys import NUMBERS, RUN, SUMS, entries, held, run_of

OTHER = run_of("tuesday")
SAVED = Checkpoint({"numbers": 9}, {"numbers": 4}, {"sum": b"\x00\xff"})
FINISHED = Checkpoint({"numbers": 10}, finished=True)
TABLES = ("runs", "partitions", "records", "checkpoints", "snapshots")


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db, db:
        return db.execute(statement).fetchall()


def rows_in(folder):
    return sum(sql(folder, f"SELECT count(*) FROM {table}")[0][0] for table in TABLES)


@pytest.mark.parametrize(
    ("added", "checkpoint"),
    [
        ([*entries(2), Entry(SUMS, "3", None)], Checkpoint()),
        (entries(2), Checkpoint(snapshots={"sum": None})),
    ],
    ids=["in the records", "in the state"],
)
def test_commit_that_fails_half_way_changes_nothing(log, added, checkpoint):
    log.commit(RUN, "all", entries(1), SAVED)
    with pytest.raises(UnavailableError, match=r"log\.sqlite"):
        log.commit(RUN, "all", added, checkpoint)
    assert (held(log), log.checkpoint(RUN, "all")) == ([1], SAVED)
    log.commit(RUN, "all", entries(4), SAVED)
    assert [entry.offset for entry in log.fetch(RUN, SUMS, 0)] == [0, 1]


def test_drop_leaves_nothing_of_its_run_and_all_of_the_others(tmp_path, log):
    log.commit(OTHER, "all", entries(3), SAVED)
    before = rows_in(tmp_path)
    log.commit(RUN, "all", entries(1), SAVED)
    log.drop(RUN)
    assert (held(log), log.checkpoint(RUN, "all"), held(log, OTHER)) == ([], None, [3])
    assert rows_in(tmp_path) == before


def test_extend_takes_back_what_the_end_of_the_stream_wrote(tmp_path, log):
    log.commit(RUN, "all", entries(1, 2), SAVED)
    log.commit(RUN, "all", entries(3) + entries(4, topic=NUMBERS), FINISHED)
    log.commit(RUN, "index", [], SAVED)
    log.extend(RUN, OTHER, "all")
    assert (held(log, OTHER), held(log, OTHER, NUMBERS), held(log)) == ([1, 2], [], [])
    assert (log.checkpoint(OTHER, "all"), log.checkpoint(OTHER, "index")) == (SAVED, None)
    lineages = {lineage for (lineage,) in sql(tmp_path, "SELECT lineage FROM partitions")}
    assert lineages == {OTHER.lineages["sums"], OTHER.lineages["numbers"]}


def test_extending_an_expired_run_starts_from_nothing(log):
    log.extend(RUN, OTHER, "all")
    assert (held(log, OTHER), log.checkpoint(OTHER, "all")) == ([], None)


@pytest.mark.parametrize("checkpoint", [SAVED, FINISHED])
def test_run_expires_by_when_it_was_last_written(tmp_path, log, checkpoint):
    for run in (RUN, OTHER):
        log.commit(run, "all", entries(1), checkpoint)
    sql(tmp_path, "UPDATE runs SET written_s = written_s - 90000")
    log.commit(OTHER, "all", entries(2), checkpoint)
    log.expire(86_400)
    assert (held(log), log.checkpoint(RUN, "all"), held(log, OTHER)) == ([], None, [1, 2])


def test_run_that_goes_on_loses_its_old_records_but_not_unread_ones(tmp_path, log):
    log.commit(RUN, "all", entries(1, 2, 3) + entries(1, 2, topic=NUMBERS), SAVED)
    sql(tmp_path, "UPDATE records SET written_s = written_s - 90000")
    log.commit(RUN, "all", entries(4) + entries(3, topic=NUMBERS), SAVED)
    log.trim(RUN, 86_400, unread={SUMS: 2})
    assert (held(log), held(log, topic=NUMBERS), log.checkpoint(RUN, "all")) == ([3, 4], [3], SAVED)


def test_zero_retention_spares_a_run_that_another_process_is_working_on(tmp_path, log):
    log.commit(RUN, "all", entries(1), SAVED)
    log.commit(OTHER, "all", entries(1), SAVED)
    log.commit(OTHER, "all", entries(2), FINISHED)
    with SqliteLog(tmp_path) as second:
        second.expire(0)
    assert (held(log), held(log, OTHER)) == ([1], [])


def test_expired_records_cannot_be_read_from_the_file(tmp_path):
    with SqliteLog(tmp_path) as log:
        log.commit(RUN, "all", [Entry(SUMS, "1", b"AB12CDE" * 3000)], FINISHED)
    with SqliteLog(tmp_path) as log:
        log.expire(0)
    assert not any(b"AB12CDE" in path.read_bytes() for path in tmp_path.iterdir())


def test_several_can_make_and_write_one_log_at_once(tmp_path):
    def write(stream):
        with SqliteLog(tmp_path) as log:
            for x in range(5):
                log.commit(run_of(stream), "all", entries(x), SAVED)
            return held(log, run_of(stream))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(write, "abcdef")) == [[0, 1, 2, 3, 4]] * 6


def test_log_of_a_newer_format_is_refused(tmp_path, log):
    assert sql(tmp_path, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    sql(tmp_path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(InputError, match=r"log\.sqlite was written by a newer roadmesh"):
        SqliteLog(tmp_path)


def test_file_that_is_not_a_log_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "log.sqlite").write_text(text := "my notes\n" * 100)
    with pytest.raises(UnavailableError, match=r"log\.sqlite: file is not a database"):
        SqliteLog(tmp_path)
    assert path.read_text() == text


def test_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnavailableError, match=r"file/data/log\.sqlite"):
        SqliteLog(tmp_path / "file" / "data")
