"""The entry point. A command imports its heavy libraries only when it runs."""

import sys

import typer

from roadmesh.cli.output import say
from roadmesh.domain.errors import InputError, UnavailableError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def roadmesh() -> None:
    """Turns road video into a searchable record of vehicles."""


def main() -> None:
    try:
        app(prog_name="roadmesh")
    except (InputError, UnavailableError, OSError) as error:
        say(f"error: {error}", style="red")
        sys.exit(1)
