"""`roadmesh tasks`, as a developer types it."""

import csv
import json
import subprocess

import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.domain.errors import InputError
from tests.access.sites import Site
from tests.support import COMMAND, eventually
from tests.tasks.sites import FRAMES, pipeline

PLACED = ("--camera", "gate", "--at", "51.5,-0.12", "--start", "2026-01-01T00:00:00Z")


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ROADMESH_API_KEY", raising=False)
    (tmp_path / "my.yaml").write_text(pipeline())


def tasks(*args):
    """In this process, which spares the start-up."""
    result = CliRunner().invoke(app, ["tasks", *map(str, args), "--data", "data"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rows(*args):
    return [json.loads(line) for line in tasks(*args, "--json").stdout.splitlines()]


def test_a_killed_command_resumes_and_a_finished_one_is_reused(tmp_path, clip):
    (gate := tmp_path / "gate").touch()
    (tmp_path / "my.yaml").write_text(pipeline("gated", file=str(gate)))
    run = ("run", "my.yaml", clip, *PLACED)
    with subprocess.Popen([*COMMAND, "tasks", *map(str, run), "--data", "data"]) as command:
        try:
            (begun,) = eventually(lambda: rows("list"), 240)
            assert len(eventually(lambda: rows("results", begun["id"]), 240)) < FRAMES
        finally:
            command.kill()
    gate.unlink()

    found = rows(*run)
    assert [row["value"]["frames"] for row in found] == list(range(1, FRAMES + 1))
    assert (found[0]["time"], found[0]["camera"]) == ("2026-01-01T00:00:00.000Z", "gate")
    (task,) = rows("list")
    assert (task["id"], task["state"], task["attempts"], task["progress"]) == (begun["id"], "succeeded", 2, 1)

    again = tasks(*run)
    assert "Reused: decode, detect, last." in again.stderr and "These are the first 50" in again.stderr
    assert not (tmp_path / "data" / "kept").exists()
    rows("results", task["id"], "--node", "detect", "--out", "boxes.csv")
    with (tmp_path / "boxes.csv").open(encoding="utf-8-sig") as file:
        assert len([json.loads(row["box"]) for row in csv.DictReader(file)]) == found[-1]["value"]["objects"]
    rows("remove", task["id"])
    assert rows("list") == []


def test_a_clip_with_no_time_or_position_runs_here_and_is_not_uploaded(clip):
    result = tasks("run", "my.yaml", clip, "--json")
    assert "times count from 1970" in result.stderr and "positions are 0,0" in result.stderr
    assert json.loads(result.stdout.splitlines()[5])["time"] == "1970-01-01T00:00:01.000Z"
    with pytest.raises(InputError, match="no start time"):
        tasks("run", "my.yaml", clip, "--no-wait")


def test_a_failure_names_its_node_and_retry_finds_the_files_again(tmp_path, clip):
    (tmp_path / "my.yaml").write_text(pipeline("raises"))
    with pytest.raises(InputError, match=r"failed: node last: .*the moon is in the wrong phase"):
        tasks("run", "my.yaml", clip)
    (task,) = rows("list")
    with pytest.raises(InputError, match="its files lie where its command ran"):
        tasks("retry", task["id"], "--no-wait")
    with pytest.raises(InputError, match="the moon"):
        tasks("retry", task["id"])
    assert [(one["failed_node"], one["attempts"]) for one in rows("show", task["id"])] == [("last", 2)]


def test_with_a_server_it_uploads_and_waits_or_gives_the_id(tmp_path, clip):
    with Site(tmp_path / "server", {}, ["control", "worker"], works=True) as site:
        there = ("--server", site.address)
        (tmp_path / "bad.yaml").write_text(pipeline(lable="bus"))
        with pytest.raises(InputError, match=r"(?s)bad\.yaml.*lable"):
            tasks("run", "bad.yaml", clip, *PLACED, *there)
        assert not (tmp_path / "server" / "kept").exists()

        (queued,) = rows("run", "my.yaml", clip, *PLACED, "--no-wait", *there)
        assert queued["state"] == "queued"
        assert rows("show", queued["id"], "--wait", *there)[0]["state"] == "succeeded"
        waited = rows("run", "my.yaml", clip, *PLACED, *there)
        assert len(waited) == FRAMES and waited == rows("results", queued["id"], *there)
        assert len(rows("run", "my.yaml", "--camera", "gate", "--from", "2026-01-01T00:00:10Z", *there)) == 30
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("run", "my.yaml"), "name video files"),
        (("run", "gone.yaml", "a.mp4"), r"gone\.yaml: No such file"),
        (("run", "my.yaml", "gone.mp4", *PLACED), r"gone\.mp4"),
        (("run", "my.yaml", "my.yaml", *PLACED), r"my\.yaml: "),
        (("run", "lorries", "a.mp4"), "there is no pipeline 'lorries'"),
        (("run", "my.yaml", "a.mp4", "--from", "2026-01-01T00:00Z"), "--from is for a camera's kept video"),
        (("run", "my.yaml", "--camera", "gate", "--at", "1,2"), "--at is for video files"),
        (("run", "my.yaml", "--camera", "gate"), "no video of camera 'gate'"),
        (("show", "../x"), "there is no task"),
        (("results", "a", "--out", "a.xlsx"), r"must be named \*\.csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(args, words):
    with pytest.raises(InputError, match=words):
        tasks(*args)
