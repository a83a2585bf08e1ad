"""`roadmesh grants`."""

import typer

app = typer.Typer(help="Says who sees a camera, an upload or an import.", no_args_is_help=True)
