"""Commands in this process, which spares their start-up."""

import json

from typer.testing import CliRunner

from roadmesh.cli.main import app

PLACED = ("--camera", "gate", "--at", "50,8", "--start", "2026-03-01T08:00Z")


def invoke(*args):
    result = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rows(*args):
    return [json.loads(line) for line in invoke(*args, "--json").stdout.splitlines()]
