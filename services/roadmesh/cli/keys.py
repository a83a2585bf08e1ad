"""`roadmesh keys`."""

import typer

app = typer.Typer(help="Makes and revokes API keys.", no_args_is_help=True)
