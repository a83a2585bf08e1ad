"""`roadmesh queries`, and real footage from `roadmesh process` to an alert. Its plate is model-labelled."""

from tests.support import refusal, roadmesh, rows, shared
from tests.watch.standing.asking import RED


def test_query_is_added_listed_explained_and_removed_in_a_data_folder(tmp_path):
    here = ("--data", tmp_path / "data")
    assert rows("queries", "list", *here) == [] and not (tmp_path / "data").exists()
    assert "did you mean color" in refusal("queries", "add", "red", RED.replace("color", "colr"), *here)
    (added,) = rows("queries", "add", "red", RED, "--expires", "2099-03-01", "--everyone", *here)
    assert (added["state"], added["expires"], added["everyone"]) == (
        "active",
        "2099-03-02T00:00:00.000Z",
        True,
    )
    assert rows("queries", "list", *here) == [added]
    assert "red: one object" in roadmesh("queries", "explain", *here).stdout
    assert rows("queries", "remove", "red", *here) == [{"removed": "red"}]


def test_listed_car_in_real_footage_alerts_once_while_it_is_in_view(tmp_path):
    here = ("--data", tmp_path / "data")
    (tmp_path / "stolen.csv").write_text("plate,reason,expires\n1741 GWY,stolen,2099-01-01\n")
    rows("watchlists", "import", "stolen", tmp_path / "stolen.csv", *here)
    video = (shared("video/plate-es-roadside.mp4"), "--at", "40,-3", "--start", "2026-03-01T12:00:00Z", *here)
    (sighting,) = (row for row in rows("process", *video) if row["plate"])
    (alert,) = rows("alerts", "list", *here)
    assert (alert["name"], alert["historical"]) == ("stolen", True)
    assert alert["objects"][0]["sighting"] == sighting["id"]
    assert sighting["time"] <= alert["time"] <= sighting["last_seen"] and alert["objects"][0]["box"]
    assert roadmesh("alerts", "crop", alert["id"], tmp_path / "car.jpg", *here).returncode == 0
    again = roadmesh("process", *video, "--again")
    assert again.returncode == 0 and "Raised" not in again.stderr
    assert rows("alerts", "list", *here) == [alert]
