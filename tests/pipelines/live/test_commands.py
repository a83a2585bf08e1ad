"""`roadmesh pipelines`, with uploads to a server and on the data folder."""

import json

import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.domain.errors import InputError
from roadmesh.mesh.placement import PIPELINE
from roadmesh.pipelines.live.relay import path_of
from tests.access.sites import Site
from tests.support import eventually

SLOWER = """\
name: slower
description: Finds what moves, twice a second.
nodes:
  decode: {parameters: {sample_fps: 2}}
  detect: {inputs: [decode]}
  track: {inputs: [detect]}
  recognize: {inputs: [decode, detect, track]}
"""
AT_NOON = ("--at", "52.5,13.4", "--start", "2026-03-01T12:00:00Z")


def run(*arguments, key=""):
    return CliRunner().invoke(
        app, [*map(str, arguments)], env={"ROADMESH_API_KEY": key}, catch_exceptions=False
    )


def test_file_saved_on_windows_is_published_drawn_and_printed_back(tmp_path):
    (file := tmp_path / "slower.yaml").write_text(SLOWER, "utf-16", newline="\r\n")
    data = ("--data", tmp_path / "data")
    assert json.loads(run("pipelines", "publish", file, *data, "--json").stdout)["version"] == 1
    assert run("pipelines", "show", "slower", "--yaml", *data).stdout == SLOWER
    drawn = [
        line.split("   ")[0] for line in run("pipelines", "show", "slower", *data).stdout.splitlines()[3:]
    ]
    assert drawn == ["● decode", "├─● detect", "├─┼─● track", "└─┴─┴─● recognize"]
    file.write_text(SLOWER.replace("sample_fps", "sample_fsp"))
    with pytest.raises(InputError, match=r"slower.yaml, line 4, node decode: .*sample_fps"):
        run("pipelines", "check", file, *data)


def test_upload_is_run_whole_for_those_who_may_see_it_and_sending_it_again_replaces_its_results(
    tmp_path, clip
):
    (file := tmp_path / "slower.yaml").write_text(SLOWER)
    with Site(tmp_path / "data", services=[*PIPELINE, "worker", "query", "control"], works=True) as site:

        def rows(user, *arguments):
            answer = run(*arguments, "--server", site.address, "--json", key=site.keys[user])
            assert answer.exit_code == 0, answer.output
            return [json.loads(line) for line in answer.stdout.splitlines()]

        def found(user):
            return [
                (row["value"]["plate"], row["value"]["lat"])
                for row in rows(user, "pipelines", "results", "slower")
            ]

        rows("dev", "pipelines", "publish", file)
        rows("bob", "cameras", "add", "gate", "--at", "52.5,13.4")
        assert not path_of(site.config).exists()
        assert rows("bob", "pipelines", "subscribe", "slower", "gate")[0]["state"] == "waiting"
        first, second = (row["plate"] for row in rows("bob", "process", clip, *AT_NOON, "--private"))
        eventually(lambda: found("bob") == [(first, 52.5), (second, 52.5)])
        assert found("eve") == []
        rows("bob", "process", clip, *AT_NOON, "--at", "1,2", "--private")
        eventually(lambda: found("bob") == [(first, 1), (second, 1)])
        assert rows("bob", "pipelines", "subscriptions")[0]["state"] == "running"
