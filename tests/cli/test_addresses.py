"""A camera's password is in no message, wherever its address is typed."""

import sys

import pytest

from roadmesh.cli import logs
from roadmesh.cli.main import main

URL = "rtsp://admin:zq@qz@127.0.0.1:9/live"


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys, heard):
    """In this process, and without the log's own filter."""
    monkeypatch.setattr(logs, "start", lambda: None)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["roadmesh", *map(str, words), "--data", str(tmp_path)])
        with pytest.raises(SystemExit) as ended:
            main()
        message = heard.text + "".join(capsys.readouterr())
        assert ended.value.code
        assert "zq" not in message.replace(str(tmp_path), "") and "qz" not in message
        return message

    return run


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (f"process {URL} --at 1,2", "roadmesh push URL"),
        (f"doctor --camera={URL}", "cameras add ID URL"),
        (f"push gate {URL}", "in its place"),
        ("push rtsp://admin:zq qz@127.0.0.1:9/live --camera gate", "quotes"),
        ("push rtsp://admin:zq#qz@127.0.0.1:9/live --server 127.0.0.1:9", "# as %23"),
        (f"push {URL} --cmera gate", "--cmera"),
        ("cameras add gate rtsp://admin:zq --qz@127.0.0.1:9/live", "quotes"),
        ("cameras add gate rtsp://admin:zq/qz@127.0.0.1:9/live --at 1,2", "/ as %2F"),
        (f"cameras add gate --at {URL}", "in its place"),
        (f"cameras add gate --name north:{URL}", "shown to others"),
    ],
)
def test_mistyped_command_says_what_to_do(refusal, line, advice):
    assert advice in refusal(*line.split())


@pytest.mark.parametrize(
    ("row", "advice"),
    [
        ("a,1,2,rtsp://admin:zq?qz@127.0.0.1:9/live,", "? as %3F"),
        ("a,1,2,rtsp://admin:12,qz@127.0.0.1:9/live,", "double quotes"),
        ("a,rtsp:/admin:zq@127.0.0.1:9/live,2,,", "an address is not"),
    ],
)
def test_row_of_a_list_says_what_to_do(refusal, tmp_path, row, advice):
    (path := tmp_path / "list.csv").write_text(f"id,lat,lon,url,name\n{row}\n")
    assert advice in refusal("cameras", "import", path, "--with-urls")
