"""The options that say where and when."""

from typing import Annotated

import typer

from roadmesh.cli.options import blame
from roadmesh.config import Config
from roadmesh.domain.area import WORLD, Area, parse_area
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.times import parse_time

AREA = typer.Option("--area", metavar="S,W,N,E", help="South-west corner, then north-east; edges included.")
AnyArea = Annotated[str | None, AREA]
From = Annotated[str | None, typer.Option("--from", metavar="TIME", help="ISO 8601; included.")]
To = Annotated[str | None, typer.Option("--to", metavar="TIME", help="ISO 8601; excluded.")]
Present = Annotated[
    bool, typer.Option("--present", help="Test a vehicle's whole stay, not only its arrival.")
]


def area_of(text: str | None) -> Area:
    with blame("--area"):
        return WORLD if text is None else parse_area(text)


def period_of(config: Config, start: str | None, end: str | None, present: bool) -> Period:
    with blame("--from"):
        from_ms = ALWAYS.from_ms if start is None else parse_time(start, config.zone)
    with blame("--to"):
        to_ms = ALWAYS.to_ms if end is None else parse_time(end, config.zone)
    with blame(f"--from {start} --to {end}"):
        return Period(from_ms, to_ms, present)
