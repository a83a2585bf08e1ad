"""The commands as users run them, after a real `process` and `import`."""

import base64
import json
import shutil

import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.privacy.service import PrivacyService
from roadmesh.store import coverage, open_store
from roadmesh.store.search import Search
from tests.privacy.rig import holding, stored, unzipped
from tests.rpc.servers import add_user, serving
from tests.scenes import GREEN, film, passing
from tests.support import refusal

KEPT, ERASED = "KT482HX", "WM7355A"
HOW = ("--at", "50,8", "--start", "2026-03-01T12:00:00Z", "--detector", "background")
TABLE = (
    f"plate,time,lat,lon,camera\nwm 7355-a,2026-03-02T10:00Z,51,9,toll\n{KEPT},2026-03-02T11:00Z,51,9,toll\n"
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    film(folder / "gate.mp4", [passing(KEPT, 2), passing(ERASED, 6, paint=GREEN)], 10)
    (folder / "toll.csv").write_text(TABLE)
    printed = rows_here("process", folder / "gate.mp4", *HOW, "--data", folder / "data")
    assert [row["plate"] for row in printed] == [KEPT, ERASED]
    rows_here("import", folder / "toll.csv", "--data", folder / "data")
    return folder


@pytest.fixture
def data(site, tmp_path):
    return shutil.copytree(site / "data", tmp_path / "data")


@pytest.fixture
def run(data):
    return lambda *args: rows_here(*args, "--data", data)


def rows_here(*args, env=None):
    """In this process, which saves a second for each command."""
    result = CliRunner().invoke(app, [*map(str, args), "--json"], env=env, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def seen(data):
    with open_store(Config(data=data)) as store:
        return [(one.camera, one.plate) for one in stored(store).values()]


def test_erased_plate_is_in_no_file_even_after_the_input_is_taken_in_again(site, data, run, tmp_path):
    run("trajectory", ERASED, "--purpose", f"complaint about {ERASED}")
    run("disclose", ERASED, "--out", tmp_path / "out.zip")
    files = unzipped((tmp_path / "out.zip").read_bytes())
    crop = files[json.loads(files["sightings.json"])[0]["crop"]]
    with open_store(Config(data=data)) as store:
        frame = coverage.latest_frame(store, "gate", Search()).jpeg
    pictures = [crop[-90:], base64.urlsafe_b64encode(crop)[-90:], base64.b64encode(crop)[-90:], frame[-400:]]
    traces = [ERASED.encode(), b"wm 7355-a", *pictures]
    assert holding(data, *traces) == ["log.sqlite", "site.sqlite", "store.sqlite"]

    assert "erases 2 sightings" in refusal("erase", ERASED, "--data", data, input="")
    assert run("erase", ERASED, "--yes")[0]["sightings"] == 2
    assert holding(data, *traces) == []
    assert [row["plate"] for row in run("process", site / "gate.mp4", *HOW, "--again")] == [KEPT]
    assert run("import", site / "toll.csv")[0]["imported"] == 0
    assert (holding(data, *traces), seen(data)) == ([], [("gate", KEPT), ("toll", KEPT)])
    assert run("audit", "verify")[0]["entries"] > 3


def test_plate_that_was_watched_for_is_in_no_file_once_it_is_unlisted_and_erased(site, tmp_path):
    data = tmp_path / "watched"

    def run(*args):
        return rows_here(*args, "--data", data)

    def alerted():
        return {one["plate"] for row in run("alerts", "list") for one in row["objects"]} - {None}

    run("watchlists", "add", "stolen", ERASED, KEPT, "--reason", "stolen", "--expires", "1d")
    for name, text in {
        "cars": "SELECT Object FROM Data_stream WHERE Object.plate LIKE 'WM%'",
        "unread": "SELECT Object FROM Data_stream",
        "totals": "SELECT plate, COUNT(*) FROM Data_stream GROUP BY plate WITHIN_TIME_WINDOW 1 hour",
        "pairs": "SELECT SEQ(Object[1], Object[2]) FROM Sightings WITHIN_TIME_WINDOW 1 hour",
    }.items():
        run("queries", "add", name, text)
    run("process", site / "gate.mp4", *HOW)
    assert alerted() == {KEPT, ERASED}
    run("disclose", ERASED, "--out", tmp_path / "out.zip")
    crops = [
        jpeg for name, jpeg in unzipped((tmp_path / "out.zip").read_bytes()).items() if "alerts/" in name
    ]
    traces = [ERASED.encode(), *(crop[-90:] for crop in crops)]
    assert crops and "site.sqlite" in holding(data, *traces[1:])

    (first,) = run("erase", ERASED, "--yes")
    assert (first["alerts"] >= 5, "'stolen' lists it" in first["remains"][0]) == (True, True)
    assert (holding(data, *traces), holding(data, *traces[1:])) == (["site.sqlite"], [])
    run("process", site / "gate.mp4", *HOW, "--again")
    assert (alerted(), holding(data, *traces[1:])) == ({KEPT}, [])
    run("watchlists", "remove", "stolen", ERASED)
    assert run("erase", ERASED, "--yes")[0]["remains"] == []
    assert holding(data, *traces) == []

    run("amend", "gate.mp4", "--remove", "--yes")
    assert (run("alerts", "list"), "log.sqlite" in holding(data, KEPT.encode())) == ([], False)


def test_video_is_removed_by_its_file_and_brought_back_on_purpose(site, data, run, tmp_path):
    before, renamed = seen(data), shutil.copy(site / "gate.mp4", tmp_path / "renamed.mp4")
    assert run("amend", renamed, "--remove", "--yes")[0]["sightings"] == 2
    assert "log.sqlite" not in holding(data, KEPT.encode())
    assert [(row["name"], row["removed"]) for row in run("amend", "--list")] == [
        ("toll.csv", False),
        ("gate.mp4", True),
    ]
    assert run("process", site / "gate.mp4", *HOW) == []
    run("amend", "gate.mp4", "--restore")
    run("process", site / "gate.mp4", *HOW)
    assert seen(data) == before


def test_retimed_import_is_not_doubled_and_its_coverage_moves(site, data, run):
    before = seen(data)
    assert run("amend", site / "toll.csv", "--shift", "-1h30m")[0]["sightings"] == 2
    assert (run("import", site / "toll.csv")[0]["imported"], seen(data)) == (0, before)
    assert run("amend", "--list", "--camera", "toll")[0]["from"] == "2026-03-02T08:30:00.000Z"


def test_held_recording_is_exported_and_released(data, run, tmp_path):
    assert run("holds", "add", "case 7", "--recording", "gate.mp4")[0]["sightings"] == 2
    run("holds", "export", "case 7", "--out", out := tmp_path / "hold.zip")
    assert [content[:2] for name, content in unzipped(out.read_bytes()).items() if "crops/" in name] == [
        b"\xff\xd8"
    ] * 2
    assert "exists" in refusal("holds", "export", "case 7", "--out", out, "--data", data)
    assert "--yes" in refusal("holds", "release", "case 7", "--data", data, input="")
    run("holds", "release", "case 7", "--yes")
    assert run("holds", "list") == []


def test_name_that_two_imports_share_is_refused_with_their_ids(data, run, tmp_path):
    (tmp_path / "toll.csv").write_text(TABLE.replace("03-02", "03-03"))
    run("import", tmp_path / "toll.csv")
    message = refusal("amend", "toll.csv", "--remove", "--yes", "--data", data)
    assert ("2 recordings match" in message, len(seen(data))) == (True, 6)
    assert run("amend", message.split()[-3][:8], "--at", "52,10")[0]["sightings"] == 2


def test_mistyped_data_folder_does_not_pass_for_an_erasure(tmp_path):
    assert "there is no store" in refusal("erase", ERASED, "--yes", "--data", tmp_path / "none")


def test_commands_work_through_a_server_and_only_for_those_who_may(site, data, tmp_path):
    config = Config(data=data)
    with open_store(config) as store, serving(PrivacyService(store, config), store=store) as server:
        keys = {role: add_user(store, role, role) for role in ("admin", "consumer")}

        def run(role, *args):
            return rows_here(*args, "--server", server.address, env={"ROADMESH_API_KEY": keys[role]})

        for args in (["erase", ERASED, "--yes"], ["amend", "toll.csv", "--remove", "--yes"]):
            with pytest.raises(InputError, match="admin"):
                run("consumer", *args)
        assert run("admin", "amend", site / "gate.mp4", "--shift", "1d")[0]["sightings"] == 2
        run("admin", "disclose", ERASED, "--out", out := tmp_path / "out.zip")
        assert json.loads(unzipped(out.read_bytes())["summary.json"])["sightings"] == 2
        assert run("admin", "erase", ERASED, "--yes")[0]["sightings"] == 2
        assert holding(data, ERASED.encode()) == []
