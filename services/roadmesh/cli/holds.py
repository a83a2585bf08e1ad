"""`roadmesh holds`."""

import typer

app = typer.Typer(help="Keeps evidence past its retention.", no_args_is_help=True)
