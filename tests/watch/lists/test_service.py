import json
import threading

import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.domain.errors import InputError
from roadmesh.store.standing import QueryBook
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.lists import importing, rights
from roadmesh.watch.lists.expiry import LATEST_MS
from roadmesh.watch.lists.service import WatchlistService
from tests.access.sites import Site, entries
from tests.rpc.servers import status
from tests.support import refusal

HEADER = "plate,reason,expires\n"


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "data", services=["watch", "control"]) as site:
        yield site


def load(user, rows, name="stolen", **start):
    data = (HEADER + rows).encode()
    start = {"watchlist": name, "file_name": "hot.csv", "size_bytes": len(data), **start}
    return user.ImportWatchlist({"start": start, "data": data[:25]}, {"data": data[25:]})


def add(user, plate, name="stolen"):
    return user.ChangeEntries(watchlist=name, add=[{"plate": plate, "reason": "why", "expires_ms": 2**62}])


def listed(user, name="stolen", **fields):
    return [one.plate for page in user.ListEntries(watchlist=name, **fields) for one in page.entries]


def test_import_counts_its_rows_and_adds_to_the_list(site):
    add(site.bob, "Z9")
    reply = load(site.bob, "A1,why,2999-01-01\n,why,90d\nB2,why,2001-01-01\na-1,why,90d\nC3,why,90d\n")
    assert (reply.imported, reply.expired, reply.rejected, reply.watchlist.entries) == (3, 1, 1, 3)
    assert reply.rejections == ["line 3: it has no plate"]
    ((a1, _, z9),) = [page.entries for page in site.bob.ListEntries(watchlist="STOLEN")]
    assert (a1.plate, a1.owner, z9.expires_ms) == ("A1", "bob", LATEST_MS)
    load(site.bob, "A1,why,2001-01-01\n")
    assert listed(site.bob) == ["C3", "Z9"]


def test_site_that_only_counts_lists_no_plate(tmp_path):
    with Site(tmp_path, services=["watch", "control"], count_only=True) as site:
        for attempt in (lambda: add(site.bob, "Z9"), lambda: load(site.bob, "A1,why,90d\n")):
            with status("INVALID_ARGUMENT", "count_only"):
                attempt()
        assert not site.bob.ListWatchlists().watchlists


def test_doubtful_file_does_not_replace_a_list(site):
    load(site.bob, "A1,why,90d\nB2,why,90d\n")
    for rows, start, cause in [
        ("C3,why,90d\nB2,why,soon\n", {}, "1 row was rejected"),
        ("", {}, "--force to empty"),
        ("B2,,90d\n", {"force": True}, "line 2: it has no reason"),
        ("C3,why,90d\n", {"size_bytes": 99}, "32 of the file's 99 bytes"),
        ("C3,why,90d\n", {"size_bytes": 0}, "give the file's size_bytes"),
    ]:
        with status("INVALID_ARGUMENT", cause):
            load(site.bob, rows, replace=True, **start)
    assert listed(site.bob) == ["A1", "B2"]
    load(site.bob, "C3,why,90d\nB2,why,soon\n", replace=True, force=True)
    assert listed(site.bob) == ["C3"]


def test_upload_that_is_cancelled_replaces_nothing(tmp_path, monkeypatch):
    began, ended, method = threading.Event(), threading.Event(), WatchlistService.ImportWatchlist

    def watched(self, requests, context):
        try:
            return method(self, ((one, began.set())[0] for one in requests), context)
        finally:
            ended.set()

    def requests():
        start = {"watchlist": "stolen", "replace": True, "size_bytes": 99}
        yield {"start": start, "data": f"{HEADER}B2,why,90d\n".encode()}
        ended.wait(30)

    monkeypatch.setattr(WatchlistService, "ImportWatchlist", watched)
    with Site(tmp_path, services=["watch"]) as site:
        add(site.bob, "A1")
        call = site.bob.open("ImportWatchlist", requests())
        assert began.wait(30) and call.cancel() and ended.wait(30)
        assert listed(site.bob) == ["A1"]


def test_entries_are_found_and_removed_by_their_key(site):
    load(site.bob, "AB 10,one,90d\nAB10,two,90d\nAB20,one,90d\nZ9,one,90d\n")
    assert listed(site.bob, plate="ab-io") == ["AB 10", "AB10"]
    assert (listed(site.bob, plate="*20"), listed(site.bob, limit=1)) == (["AB20"], ["AB 10"])
    with status("NOT_FOUND", "'Q7' is not on"):
        site.bob.ChangeEntries(watchlist="stolen", remove=["Z9", "Q7"])
    site.bob.ChangeEntries(watchlist="stolen", remove=["abio"])
    assert listed(site.bob) == ["AB20", "Z9"]


def test_list_is_read_by_its_audience_and_changed_by_its_owner(site):
    add(site.bob, "A1")
    assert not site.eve.ListWatchlists().watchlists
    with status("NOT_FOUND"):
        listed(site.eve)
    with status("NOT_FOUND", "no user 'evw'"):
        site.bob.SetWatchlist(watchlist={"name": "stolen", "audience": {"users": ["evw"]}})
    with status("PERMISSION_DENIED"):
        site.bob.SetWatchlist(watchlist={"name": "stolen", "audience": {"owner": "eve"}})
    site.bob.SetWatchlist(watchlist={"name": "stolen", "audience": {"users": ["eve", "dev"]}})
    site.ann.SetWatchlist(watchlist={"name": "stolen", "alerts": "ALERTS_NEAR"})
    (seen,) = site.eve.ListWatchlists().watchlists
    assert (seen.alerts, seen.audience.owner, seen.audience.users) == (Watchlist.ALERTS_NEAR, "bob", ["eve"])
    for change in (
        lambda: add(site.eve, "B2"),
        lambda: load(site.eve, "B2,why,90d", name=" STOLEN"),
        lambda: site.eve.ChangeEntries(watchlist="stolen", remove=["A1"]),
        lambda: site.eve.SetWatchlist(watchlist={"name": "stolen", "audience": {"everyone": True}}),
        lambda: site.eve.RemoveWatchlist(name="stolen", force=True),
    ):
        with status("PERMISSION_DENIED"):
            change()
    assert listed(site.eve) == listed(site.ann) == ["A1"]


def test_later_user_of_a_removed_name_gets_nothing(site):
    add(site.bob, "A1")
    site.ann.RemoveUser(name="bob")
    site.ann.SetUser(name="bob", role="ROLE_CONSUMER", create=True)
    with status("NOT_FOUND"):
        listed(site.with_key(site.ann.CreateKey(user="bob").secret))
    assert listed(site.ann) == ["A1"]


def test_list_that_a_query_uses_is_deleted_only_by_force(site):
    add(site.bob, "A1")
    text = "SELECT Object FROM Data_stream WHERE Object.plate IN WATCHLIST Stolen"
    query = StandingQuery(name="hits", text=text, audience={"owner": "bob"}, state="STATE_ACTIVE")
    QueryBook(site.store.shelves).change("hits", lambda _: query)
    with status("INVALID_ARGUMENT", "'hits'"):
        site.bob.RemoveWatchlist(name="stolen")
    site.bob.RemoveWatchlist(name="stolen", force=True)
    assert not site.ann.ListWatchlists().watchlists


def test_every_change_and_reading_is_audited_and_listing_a_plate_needs_a_purpose(tmp_path):
    with Site(tmp_path, services=["watch", "control"], access={"purpose_required": True}) as site:
        for change in (lambda: add(site.bob, "A1"), lambda: load(site.bob, "B2,why,90d")):
            with status("PERMISSION_DENIED", "purpose"):
                change()
        assert not site.bob.ListWatchlists().watchlists
        add(bob := site.with_key(site.keys["bob"], "case 7"), "A1")
        load(bob, "B2,why,90d")
        site.bob.SetWatchlist(watchlist={"name": "stolen"})
        listed(site.bob)
        site.bob.RemoveWatchlist(name="stolen")
        logged = entries(site.ann)[-5:]
    actions = ["change", "import", "set", "read", "remove"]
    assert [(one.user, one.action) for one in logged] == [("bob", f"{one}_watchlist") for one in actions]
    assert (logged[0].purpose, "A1" in logged[0].terms, "hot.csv" in logged[1].terms) == (
        "case 7",
        True,
        True,
    )


def test_limits_are_named_and_leave_the_list_as_it_was(site, monkeypatch):
    monkeypatch.setattr(rights, "USER_LISTS", 2)
    monkeypatch.setattr(rights, "USER_ENTRIES", 2)
    monkeypatch.setattr(importing, "MAX_FILE_BYTES", 99)
    add(site.bob, "A1")
    add(site.bob, "B2", "second")
    for change, cause in [
        (lambda: add(site.bob, "C3"), "2 watchlist entries"),
        (lambda: site.bob.SetWatchlist(watchlist={"name": "third"}), "2 watchlists"),
        (lambda: load(site.ann, "C3,why,90d\n" * 9), "MiB"),
        (lambda: add(site.ann, "C3", "x" * 65), "1 to 64"),
        (lambda: site.ann.ChangeEntries(watchlist="stolen", remove=["A1"] * 501), "500 plates"),
    ]:
        with status("INVALID_ARGUMENT", cause):
            change()
    assert listed(site.bob) == ["A1"]
    assert add(site.ann, "C3").watchlist.entries == 2


@pytest.mark.parametrize("remote", [False, True])
def test_commands_keep_a_list_and_export_what_they_can_import(site, tmp_path, remote):
    def run(*args):
        where = ("--server", site.address) if remote else ("--data", tmp_path / "own")
        env = {"ROADMESH_API_KEY": site.keys["bob"]}
        words = ["watchlists", *map(str, (*args, *where)), "--json"]
        result = CliRunner().invoke(app, words, env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    (file := tmp_path / "hot.csv").write_text("AB 123\nXY 9\nA*\n")
    usual = ("--expires", "2999-03-01", "--timezone", "Asia/Tokyo")
    assert run("import", "stolen", file, "--reason", "=1+1", "--owner", "Unit 4", *usual) == [
        {"watchlist": "stolen", "imported": 2, "rejected": 1, "expired": 0, "entries": 2}
    ]
    run("add", "stolen", "C3", "D4", "007", "--reason", "fled", *usual)
    run("remove", "stolen", "xy9", "D4")
    _, first, _ = shown = run("show", "stolen")
    assert list(first.values()) == ["AB 123", "Unit 4", "=1+1", "2999-03-01T15:00:00.000Z"]
    run("show", "stolen", "--out", out := tmp_path / "out.csv")
    assert ",'=1+1," in out.read_text() and "\n'007," in out.read_text()
    run("import", "copy", out)
    assert run("show", "copy") == shown
    run("set", "stolen", "--alerts", "NEAR", "--share", "key:a", "--share", "key:b", "--everyone")
    run("set", "stolen", "--unshare", "key:a")
    with pytest.raises(InputError, match="--yes"):
        run("delete", "copy")
    run("delete", "copy", "--yes")
    (left,) = run("list")
    assert [left[name] for name in ("entries", "alerts", "users", "everyone")] == [3, "near", ["key:b"], True]


def test_file_that_is_not_text_is_refused_by_name(tmp_path):
    (file := tmp_path / "hot.xlsx").write_bytes(b"PK\x03\x04\xff\xfe")
    assert "hot.xlsx: not UTF-8" in refusal("watchlists", "import", "stolen", file, "--data", tmp_path)
