"""What holds for every command."""

from typer.main import get_command

from roadmesh.cli.main import app


def leaves(command):
    below = getattr(command, "commands", {}).values()
    return [leaf for child in below for leaf in leaves(child)] or [command]


def test_every_command_takes_json():
    commands = leaves(get_command(app))
    assert {"push", "tail"} <= {command.name for command in commands}
    assert [one.name for one in commands if not any("--json" in param.opts for param in one.params)] == []
