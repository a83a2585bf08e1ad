"""`roadmesh users`."""

import typer

app = typer.Typer(help="Adds, changes and removes users.", no_args_is_help=True)
