"""`process`, `video` and `cases`, as a user runs them."""

import hashlib
import json
import shutil

import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.domain.errors import InputError
from tests.scenes import film, passing
from tests.video.rig import numbered, packets

PLACED = ("--camera", "gate", "--at", "50,8", "--start", "2026-03-01T12:00Z")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site.yaml").write_text(
        "{data: data, detector: background, video: {keep_days: 2, piece_s: 4}}"
    )

    def rows(*arguments, status=0):
        asked = [*map(str, arguments), "--config", "site.yaml", "--json"]
        result = CliRunner().invoke(app, asked, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    return rows


def test_what_process_has_seen_becomes_a_clip_and_a_case(run, tmp_path):
    source = film(tmp_path / "road.mp4", [passing("AB123CD", start_s=2)], 6)
    [seen] = run("process", source, *PLACED)

    [kept] = run("video", "list")
    [clip] = run("video", "clip", "--sighting", seen["id"])
    [case] = run("cases", "export", "--sighting", seen["id"], "--before", 1, "--after", 0)

    assert (kept["name"], kept["whole"], kept["sha256"]) == (
        "road.mp4",
        True,
        hashlib.sha256(source.read_bytes()).hexdigest(),
    )
    assert packets(tmp_path / clip["file"]) == packets(source) and clip["moment_s"] == seen["offset_s"]
    assert (case["clips"], case["missing"]) == (1, [])
    shutil.unpack_archive("case.zip", "case")
    assert run("cases", "verify", "case", "--manifest", case["manifest_sha256"].upper())[0]["intact"]
    (tmp_path / "case/0001/clip-1.mp4").unlink()
    assert run("cases", "verify", "case", status=1)[0]["faults"] == [
        {"file": "0001/clip-1.mp4", "fault": "missing"}
    ]
    for command in (("video", "clip"), ("cases", "export")):
        with pytest.raises(InputError, match="exists; choose another name"):
            run(*command, "--sighting", seen["id"])


def test_a_break_in_the_video_begins_another_file(run, tmp_path):
    run("video", "keep", numbered(tmp_path / "a.mp4", 12), *PLACED)
    period = ("--camera", "gate", "--timezone", "UTC", "--from")
    run("video", "remove", *period, "2026-03-01T12:00:05", "--to", "2026-03-01T12:00:06", "--yes")
    saved = run("video", "clip", *period, "2026-03-01T12:00", "--to", "2026-03-01T12:01", "--out", "x.mp4")
    assert [(one["file"], one["from"][17:19]) for one in saved] == [("x.mp4", "00"), ("x-2.mp4", "08")]
    assert run("video", "remove", "a.mp4", "--yes")[0]["seconds"] > 7 and run("video", "list") == []
