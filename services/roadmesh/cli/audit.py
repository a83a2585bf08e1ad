"""`roadmesh audit`."""

import typer

app = typer.Typer(help="Reads and verifies the audit log.", no_args_is_help=True)
