"""Backs up and restores the store and the cameras that a configuration names."""

from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from roadmesh.access.audit import AuditLog
from roadmesh.access.caller import caller
from roadmesh.backup import cameras, cluster, crops, embedded, evidence
from roadmesh.backup.erasures import Erasures
from roadmesh.backup.manifest import FORMAT, HELD_VIDEO, Kind, Manifest, seal
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sync
from roadmesh.domain.times import format_time, now_ms
from roadmesh.runtime import sqlite_log
from roadmesh.runtime.registry import Registry
from roadmesh.store import open_store
from roadmesh.store.appearances import Appearances

_STORES = {"sqlite": "SQLite", "cassandra": "Cassandra"}


class Restored(NamedTuple):
    cameras_added: int
    plates_erased: int


def back_up(config: Config, registry: Registry, out: Path, cameras_only: bool = False) -> Manifest:
    """`out` appears only once it is whole."""
    if out.exists():
        raise InputError(f"{out} exists; a backup makes a new folder, so choose another name")
    if not out.parent.is_dir():
        raise InputError(f"the folder {out.parent} does not exist")
    kind, made_ms = "cameras" if cameras_only else _kind(config), now_ms()
    if not cameras_only:
        with open_store(config, create=False) as store:
            if not store.exists:
                raise InputError(f"there is no store in {store.name}; check --data or --config")
            AuditLog(store).append(caller.get(), "backup", {"to": str(out.absolute())})
    with TemporaryDirectory(prefix=f".{out.name}.unfinished-", dir=out.parent) as parent:
        (folder := Path(parent, "backup")).mkdir(mode=0o700)
        count = cameras.save(registry, folder)
        if cameras_only and not count:
            raise InputError("no camera is registered; check --data or --config")
        counts = {"cameras": count, "sightings": 0, "stored_crops": 0}
        if not cameras_only:
            counts |= _save_store(config, folder)
        manifest = Manifest.model_validate(
            {"format": FORMAT, "kind": kind, "roadmesh": version("roadmesh"), "made_ms": made_ms, **counts}
        )
        seal(folder, manifest)
        folder.rename(out)
    sync(out.parent)
    return manifest


def restore(
    folder: Path, manifest: Manifest, config: Config, registry: Registry, erasures: Erasures | None = None
) -> Restored:
    """`manifest` is that of a backup that has been checked."""
    if manifest.kind == "cameras":
        raise InputError(f"{folder} holds only cameras; give --cameras-only")
    if manifest.kind != _kind(config):
        raise InputError(
            f"{folder} is of a store in {_STORES[manifest.kind]}, and this configuration's is in "
            f"{_STORES[_kind(config)]}; check --config"
        )
    if config.cassandra:
        cluster.check_unused(folder, config.cassandra)
    else:
        embedded.check_unused(config.data)
    if not config.kafka and (log := config.data / sqlite_log.FILE_NAME).exists():
        raise InputError(f"{log} would pass for work that the restored store lacks; move the folder away")
    registry.cameras()  # An outage of Kafka should stop this before it has begun.
    with ExitStack() as restoring:
        restoring.enter_context(crops.restoring(folder, manifest, config.storage))
        if HELD_VIDEO in manifest.files:
            evidence.restore(folder, config)
        if config.cassandra:
            restoring.enter_context(cluster.restoring(folder, config.cassandra))
        else:
            staged = restoring.enter_context(embedded.restoring(folder, config.data))
            config = config.model_copy(update={"data": staged})
        with open_store(config) as store:
            Appearances(store.shelves).forget_progress()
            erased = erasures.repeat(store, config) if erasures else 0
            terms = {"from": str(folder.absolute()), "made": format_time(manifest.made_ms)}
            AuditLog(store).append(caller.get(), "restore", terms | {"plates_erased_again": erased})
        return Restored(cameras.restore(folder, registry), erased)


def _save_store(config: Config, folder: Path) -> dict[str, int]:
    if config.cassandra:
        sightings, marked = cluster.save(config.cassandra, folder), cluster.marked(folder)
    else:
        sightings, marked = embedded.save(config.data, folder), embedded.marked(folder)
    evidence.save(config, folder)
    return {"sightings": sightings, "stored_crops": crops.save(marked, config.storage, folder)}


def _kind(config: Config) -> Kind:
    return "cassandra" if config.cassandra else "sqlite"
