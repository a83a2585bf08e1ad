"""Asking before something is destroyed."""

import sys
from typing import Annotated

import typer

from roadmesh.cli.output import say
from roadmesh.domain.errors import InputError

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")]


def confirm(consequence: str) -> None:
    if not sys.stdin.isatty():
        raise InputError(f"{consequence} Add --yes to go ahead.")
    say(consequence)
    typer.confirm("Go ahead?", abort=True, err=True)
