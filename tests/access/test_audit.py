import json
import sqlite3
import sys
from contextlib import closing
from subprocess import PIPE, Popen

import pytest

from roadmesh.access import audit, terms
from roadmesh.access.audit import AuditLog
from roadmesh.access.caller import Caller
from roadmesh.config import Config
from roadmesh.domain.times import now_ms
from roadmesh.store import open_store
from roadmesh.store.shelves import change
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1.access_pb2 import ROLE_CONSUMER
from tests.access.sites import Site, entries, plates, row
from tests.rpc.servers import status
from tests.stores import STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES
BOB = Caller("bob", ROLE_CONSUMER)
DAY_MS = 86_400_000
WRITER = """
import sys
from roadmesh.access import audit
from roadmesh.config import Config
from roadmesh.store import open_store

audit.ENTRIES_PER_SHELF = 7
with open_store(Config.model_validate_json(sys.argv[1])) as store:
    print(store.exists, flush=True)
    sys.stdin.read()
    for number in range(20):
        audit.AuditLog(store).append(audit.Caller(sys.argv[2], 1), "search", {"n": number})
"""


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Seven entries on three shelves."""
    monkeypatch.setattr(audit, "ENTRIES_PER_SHELF", 3)
    with SqliteStore(tmp_path) as store:
        log = AuditLog(store)
        for number in range(1, 8):
            log.append(Caller("bob", ROLE_CONSUMER, f"case {number}"), "search", {"plate": f"AB{number}"})
        log.store = store
        yield log


@pytest.mark.parametrize("kind", ["sqlite", "cassandra"])
def test_processes_that_write_at_once_make_one_chain(kind, tmp_path, request, monkeypatch):
    monkeypatch.setattr(audit, "ENTRIES_PER_SHELF", 7)
    section = request.getfixturevalue("keyspace").section if kind == "cassandra" else None
    config = Config(data=tmp_path, cassandra=section)
    settings = config.model_dump_json(exclude_defaults=True)
    commands = [[sys.executable, "-c", WRITER, settings, name] for name in "abc"]
    writers = [Popen(command, stdin=PIPE, stdout=PIPE) for command in commands]
    assert all(writer.stdout.readline() for writer in writers)
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    with open_store(config) as store:
        log = AuditLog(store)
        assert (log.verify().entries, log.verify().fault) == (60, "")
        found = sorted((entry.user, json.loads(entry.terms.text)["n"]) for entry in log.newest_first())
        assert found == [(name, number) for name in "abc" for number in range(20)]
        assert [entry.number for entry in log.newest_first(before=16)] == list(range(15, 0, -1))
        assert list(log.newest_first(before=1)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"bob"', b'"eve"'),
        (b"search", b"count"),
        (b"case 4", b"case 9"),
        (b"AB4", b"AB9"),
        (b'_ms":1', b'_ms":2'),
        (b"{", b""),
    ],
)
def test_edited_entry_is_found(log, old, new):
    change(log.store.shelves, *audit._place(4), lambda stored: stored.replace(old, new))
    assert (log.verify().entries, log.verify().fault) == (3, "entry 4 has been changed")


@pytest.mark.parametrize("numbers", [[1], [5], [4, 5, 6]])
def test_removed_entries_are_found(log, numbers):
    for number in numbers:
        change(log.store.shelves, *audit._place(number), lambda _: None)
    assert log.verify().fault == f"entry {numbers[0]} has been removed"


def test_entries_that_change_places_are_found_even_if_renumbered(log):
    shelves = log.store.shelves
    stored = {number: shelves.get(*audit._place(number)) for number in (2, 3)}
    for number in stored:
        change(shelves, *audit._place(number), lambda _, number=number: stored[5 - number])
    assert log.verify().fault == "entry 3 is in the place of 2"
    change(shelves, *audit._place(2), lambda entry: entry.replace(b'"number":3', b'"number":2'))
    assert log.verify().fault == "entry 2 has been changed"


def test_end_that_is_cut_off_and_written_again_is_found_by_a_noted_hash(log):
    noted = log.verify().hash
    log.append(BOB, "count", {})
    assert not log.verify(noted).fault
    for number in (7, 8):
        change(log.store.shelves, *audit._place(number), lambda _: None)
    log.append(BOB, "count", {})
    assert not log.verify().fault
    assert "cut short" in log.verify(noted).fault


@each_store
def test_plate_is_erased_wherever_it_is_named_and_the_chain_holds(store):
    log = AuditLog(store)
    asked = ["ab-i23 cd", "AB123C?", "AB*", "XY1*CD", "AB123CE"]
    for plate in asked:
        log.append(Caller("bob", ROLE_CONSUMER, "case 7"), "search", {"plate": plate}, [plate])
    for purpose in ("theft of AB 123-CD, red", "ticket XAB123CD"):
        log.append(Caller("bob", ROLE_CONSUMER, purpose), "count", {})
    log.append(BOB, "create_hold", {"name": "crash ab123cd"})
    before = log.verify()
    assert [entry.number for entry in terms.entries_naming(store, "AB123CD")] == [8, 6, 2, 1]
    assert terms.erase_plate(store, "AB123CD", dry_run=True) == terms.erase_plate(store, "AB123CD") == 4
    assert log.verify(before.hash) == before
    left = [entry.message() for entry in log.newest_first()][::-1]
    assert [entry.number for entry in left if not entry.HasField("terms")] == [1, 2, 8]
    assert [entry.purpose for entry in left[4:7]] == ["case 7", "(erased)", "ticket XAB123CD"]
    assert terms.erase_plate(store, "AB123CD") == 0


def test_erased_terms_leave_nothing_to_test_a_guess_against(log):
    for _ in range(2):
        log.append(BOB, "search", {"plate": "ZZ9"}, ["ZZ9"])
    salts = [entry.terms.salt for entry in log.newest_first()][:2]
    terms.erase_plate(log.store, "ZZ9")
    first, second, *_ = log.newest_first()
    assert first.terms.hash != second.terms.hash and first.plates.hash != second.plates.hash
    stored = str(list(log.store.shelves.scan(audit._place(8)[0])))
    assert not any(text in stored for text in ("ZZ9", *salts))


def test_terms_expire_by_age(log, monkeypatch):
    later_ms = now_ms() + 10 * DAY_MS
    for module in (audit, terms):
        monkeypatch.setattr(module, "now_ms", lambda: later_ms)
    log.append(BOB, "count", {})
    for days, kept in [(None, 8), (11, 8), (9, 1), (9, 1)]:
        terms.expire(log.store, Config(access={"audit_terms_days": days}))
        assert sum(entry.terms.text is not None for entry in log.newest_first()) == kept
    assert not log.verify().fault


def test_padding_one_field_does_not_push_another_out_of_the_log(log):
    log.append(BOB, "search", {"labels": ["x" * 400] * 10_000, "plate": "ZZ9"})
    text = next(log.newest_first()).terms.text
    assert json.loads(text)["plate"] == "ZZ9" and len(text) <= audit.MAX_TERMS_CHARS


def test_searches_exports_and_refusals_are_logged_with_their_purpose(tmp_path):
    with Site(tmp_path, access={"purpose_required": True}) as site:
        bob, earlier = site.with_key(site.keys["bob"], " дело 7: 100% <b> "), len(entries(site.ann)) + 1
        bob.Trajectory(plate="AB 1")
        bob.Export(format="FORMAT_CSV", sightings={})
        for blank in ("", "  "):
            with status("PERMISSION_DENIED", "--purpose"):
                site.with_key(site.keys["eve"], blank).Trajectory(plate="AB 2")
        with status("PERMISSION_DENIED", "needs the role admin"):
            bob.ExportPlate(plate="AB 1")
        assert [(e.user, e.action, e.purpose, json.loads(e.terms)) for e in entries(site.ann)[earlier:]] == [
            ("bob", "trajectory", "дело 7: 100% <b>", {"plate": "AB 1"}),
            ("bob", "export", "дело 7: 100% <b>", {"format": "FORMAT_CSV", "sightings": {}}),
            *[("eve", "trajectory refused", "", {"plate": "AB 2"})] * 2,
            ("bob", "refused", "дело 7: 100% <b>", {"method": "ExportPlate"}),
        ]
        [page] = site.ann.ReadAudit(user="bob", limit=1, before=earlier + 3, from_ms=0)
        assert [entry.action for entry in page.entries] == ["export"]
        assert site.ann.ReadAudit(to_ms=1) == []
        assert site.with_key(site.keys["ann"], "request 9").EraseAuditTerms(plate="ab2").erased == 2
        assert "2" not in str(
            [entry.terms for entry in entries(site.ann) if entry.action != "read_audit"][earlier:]
        )
        assert not site.ann.VerifyAudit().fault


def test_long_purpose_is_refused(site):
    connection = site.bob
    connection._metadata.append(("roadmesh-purpose", "x" * 201))
    with status("INVALID_ARGUMENT", "200 characters"):
        connection.Count()


def test_search_is_refused_when_it_cannot_be_logged(site):
    site.ann.Import(rows=[row()])
    with closing(sqlite3.connect(site.config.data / "site.sqlite", isolation_level=None)) as db:
        db.execute(
            "CREATE TRIGGER full BEFORE INSERT ON shelves BEGIN SELECT abs(-9223372036854775807 - 1); END"
        )
        with status("UNAVAILABLE", "the audit log cannot be written"):
            site.bob.Sightings()
        db.execute("DROP TRIGGER full")
    assert plates(site.bob.Sightings()) == ["AB 123"]
