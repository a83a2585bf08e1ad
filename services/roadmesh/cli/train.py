"""`roadmesh train`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.connecting import utf8
from roadmesh.cli.output import emit, say
from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.times import format_time

if TYPE_CHECKING:
    from roadmesh.reid.training.versions import Version
    from roadmesh.store import Store

_SCORES = ("rank1", "map", "rival_rank1", "rival_map")
_COLUMNS = ("version", "in_use", "result", "map", "rival", "rival_map", "held_out_vehicles", "owner", "made")


def train(
    listing: Annotated[bool, typer.Option("--list", help="List the versions, with their scores.")] = False,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Go back to the version that the one in use replaced.")
    ] = False,
    use: Annotated[
        str | None, typer.Option(metavar="VERSION", callback=utf8, help="Go to base, or a promoted version.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Train and score, but promote nothing.")] = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Improves re-identification from verdicts. A new version is used only if it scores better."""
    config = shared.settings(config_file, data=data)
    if sum((listing, rollback, use is not None, dry_run)) > 1:
        raise InputError("give at most one of --list, --rollback, --use and --dry-run")
    if config.server and not (config.cassandra or data):
        raise InputError("train works on the store itself: give the services' --config, or --data")
    from roadmesh.rpc.local import act_as_local_user
    from roadmesh.store import open_store

    act_as_local_user(purpose)
    with open_store(config, create=False) as store:
        if not store.exists:
            raise NotFoundError(f"there is no store in {store.name}; check --data or --config")
        if listing:
            emit(_versions(store), as_json, _COLUMNS)
        elif rollback or use is not None:
            from roadmesh.feedback.training import switch

            name = switch(store, config, use and use.strip().lower())
            if as_json:
                emit((row for row in _versions(store) if row["version"] == name), as_json, ())
            say(f"{name} is in use. Running services follow by themselves.")
        else:
            _train(store, config, dry_run, as_json)


def _train(store: "Store", config: Config, dry_run: bool, as_json: bool) -> None:
    from roadmesh.feedback import training
    from roadmesh.reid.heads import Heads

    trial, (trained, held_out), version, promoted = training.train(store, config, dry_run, say)
    in_use = Heads(store.shelves).current()
    if as_json:
        counts = {"training_vehicles": trained, "held_out_vehicles": held_out}
        outcome = {"result": trial.result, "promoted": promoted, "summary": trial.summary}
        emit([_row(version, in_use) | counts | outcome], as_json, ())
    say(trial.summary)
    if promoted:
        say(f"{in_use} is now in use. `roadmesh train --rollback` goes back.")
    else:
        say(f"{in_use} stays in use.")


def _versions(store: "Store") -> Iterator[dict[str, object]]:
    from roadmesh.reid.heads import BASE, Heads
    from roadmesh.reid.training.versions import Versions

    in_use = Heads(store.shelves).current()
    yield _row(None, in_use) | {"version": BASE, "in_use": in_use == BASE, "owner": "roadmesh"}
    yield from (_row(version, in_use) for version in Versions(store.shelves).all())


def _row(version: "Version | None", in_use: str) -> dict[str, object]:
    plain = ("result", "owner", "rival", "training_vehicles", "held_out_vehicles")
    return {
        "version": (version and version.name) or None,
        "in_use": bool(version and version.name == in_use),
        "made": version and format_time(version.made_ms),
        **{name: version and getattr(version, name) for name in plain},
        **{name: version and round(getattr(version, name), 4) for name in _SCORES},
    }
