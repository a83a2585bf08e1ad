import os
import pty
import re
import signal
import subprocess

import httpx2

from roadmesh.demo import town
from roadmesh.domain.geo import distance_m
from roadmesh.domain.times import parse_time
from tests.support import COMMAND, refusal, roadmesh, rows


def test_the_demo_recovers_the_town_from_its_video_and_can_be_run_again(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    [result] = rows("demo", "--out", tmp_path)

    assert result["passes_found"] == result["passes"] == 14
    assert result["plates_right"] == result["plates_legible"] == 10
    assert result["plates_invented"] == result["extra_sightings"] == 0
    assert result["colors_right"] >= 13

    route = result["trajectory"]
    assert [s["camera"] for s in route] == [
        "mill-street",
        "market-square",
        "dashcam",
        "dashcam",
        "station-road",
    ]
    alerts = result["alerts"]
    assert [one["camera"] for one in alerts] == ["mill-street", "market-square", "dashcam", "station-road"]
    assert all(one["historical"] and one["objects"][0]["plate"] == route[0]["plate"] for one in alerts)
    cameras = {camera.name: camera for camera in town.CAMERAS}
    for sighting in route:
        time_s = (parse_time(sighting["time"]) - town.OPENING_MS) / 1000
        place = town.position(cameras[sighting["camera"]].along_m(time_s))
        assert distance_m(sighting["lat"], sighting["lon"], *place) < 3
    assert rows("trajectory", result["plate"], "--config", tmp_path / "roadmesh.yaml") == route
    drawn = {video: video.stat().st_mtime_ns for video in tmp_path.glob("footage/*/*.mp4")}
    assert rows("demo", "--out", tmp_path) == [result]
    assert [video.stat().st_mtime_ns == drawn[video] for video in drawn] == [True] * len(town.CAMERAS)
    assert (tmp_path / "notes.txt").read_text() == "mine"

    page = f"/trajectory?plate={result['plate'].replace(' ', '+')}"
    assert roadmesh("demo", "--out", tmp_path).stdout.endswith(f"and open http://127.0.0.1:8080{page}\n")
    assert_that_a_terminal_is_offered_the_console(tmp_path, page)


def assert_that_a_terminal_is_offered_the_console(folder, page):
    (folder / "free.yaml").write_text("console: {listen: '127.0.0.1:0'}")
    ours, theirs = pty.openpty()
    command = [*COMMAND, "demo", "--out", folder, "--config", folder / "free.yaml"]
    with (
        os.fdopen(ours, "w") as keyboard,
        os.fdopen(theirs) as terminal,
        subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=subprocess.PIPE, text=True) as demo,
    ):
        try:
            print(file=keyboard, flush=True)
            url = next(
                found[1] for line in demo.stderr if (found := re.match("The console is at (.*)", line))
            )
            assert url.endswith(page)
            assert httpx2.get(url, trust_env=False, timeout=60).status_code == 200
            demo.send_signal(signal.SIGINT)
            assert demo.wait(60) == 0
        finally:
            demo.kill()


def test_a_file_cannot_be_the_output_folder(tmp_path):
    (tmp_path / "taken").touch()
    assert "--out" in refusal("demo", "--out", tmp_path / "taken")
