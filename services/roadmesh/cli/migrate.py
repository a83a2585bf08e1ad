"""`roadmesh migrate`."""

from typing import Annotated

import typer

from roadmesh.cli import logs
from roadmesh.cli import options as shared
from roadmesh.cli.output import emit
from roadmesh.cli.serve import end_on_sigterm
from roadmesh.domain.errors import InputError


def migrate(
    wait: Annotated[
        int, typer.Option(metavar="SECONDS", min=0, max=86_400, help="How long to retry Cassandra and Kafka.")
    ] = 300,
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Makes or upgrades the store's tables and Kafka's topics. It is safe to repeat."""
    end_on_sigterm(143)
    chosen = shared.settings(config, data=data)
    logs.configure(chosen, "migrate")
    if chosen.server and not (chosen.kafka or chosen.cassandra or data):
        raise InputError("migrate works on Kafka and the store themselves: give the services' --config")
    from roadmesh.mesh import migrating

    made = [{"kind": kind, "name": name} for kind, name in migrating.migrate(chosen, wait)]
    emit(made, as_json, ("kind", "name"))
