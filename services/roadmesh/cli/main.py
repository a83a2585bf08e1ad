"""The entry point. A command imports its heavy libraries only when it runs."""

import logging
import sys

import typer

from roadmesh.cli import (
    alerts,
    audit,
    cameras,
    cases,
    feedback,
    grants,
    holds,
    keys,
    logs,
    pipelines,
    plugins,
    queries,
    road,
    tasks,
    topics,
    users,
    video,
    watchlists,
    webhooks,
)
from roadmesh.cli.addresses import TakesAddress, refuse_addresses
from roadmesh.cli.amend import amend
from roadmesh.cli.backup import backup, restore
from roadmesh.cli.counting import congestion, count, coverage
from roadmesh.cli.demo import demo
from roadmesh.cli.doctor import doctor
from roadmesh.cli.evaluate import evaluate
from roadmesh.cli.gps import gps
from roadmesh.cli.health import health
from roadmesh.cli.importing import import_
from roadmesh.cli.migrate import migrate
from roadmesh.cli.models import models
from roadmesh.cli.movements import clones, companions, journeys
from roadmesh.cli.plates import plates
from roadmesh.cli.process import process
from roadmesh.cli.push import push
from roadmesh.cli.rights import disclose, erase
from roadmesh.cli.search import crop, search, sightings, trajectory
from roadmesh.cli.serve import serve
from roadmesh.cli.similar import similar
from roadmesh.cli.track import track
from roadmesh.cli.train import train
from roadmesh.cli.watch import watch
from roadmesh.domain.errors import InputError, UnavailableError

app = typer.Typer(
    help="Turns road video into a searchable record of vehicles.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _panel, _commands in {
    "Take in": (process, import_, push),
    "Search": (trajectory, search, sightings, crop, similar, companions, clones),
    "Count": (count, congestion, journeys, coverage),
    "Watch": (watch,),
    "Extend and improve": (evaluate, train),
    "Try one step": (plates, track, gps),
    "Run as services": (serve, health, migrate),
    "Access and privacy": (amend, disclose, erase),
    "Back up": (backup, restore),
    "Set up": (doctor, models, demo),
}.items():
    for _command in _commands:
        _class = TakesAddress if _command is push else None
        app.command(_command.__name__.rstrip("_"), cls=_class, rich_help_panel=_panel)(_command)
for _panel, _modules in {
    "Search": (video, cases),
    "Watch": (queries, watchlists, road, alerts, webhooks),
    "Extend and improve": (plugins, pipelines, tasks, feedback),
    "Run as services": (cameras, topics),
    "Access and privacy": (users, keys, grants, audit, holds),
}.items():
    for _module in _modules:
        app.add_typer(_module.app, name=_module.__name__.rpartition(".")[2], rich_help_panel=_panel)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logs.start()
    try:
        refuse_addresses(sys.argv[1:])
        app(prog_name="roadmesh")
    except (InputError, UnavailableError, OSError) as error:
        logging.getLogger(__name__).error("error: %s", error)
        sys.exit(1)
