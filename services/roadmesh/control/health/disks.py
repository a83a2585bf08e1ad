"""Measures this process's disks, and reads what every process has measured."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from roadmesh.config import Config
from roadmesh.control.health.forecast import MEASURED_AFTER_MS, Limits, Sample, add_sample, forecast
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.runtime.disk import Disk
from roadmesh.store import Store
from roadmesh.store.coverage.summary import duration
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.stored_health_pb2 import StoredDisk

EVERY_S = 60
_SHELF = "disks"
_KEEP_S = 7 * 86_400
_GONE_AFTER_MS = 5 * EVERY_S * 1000
_ADVICE = "Free some space, make the disk larger, or lower retention_days or log_retention_days."


def note_disks(store: Store, config: Config) -> None:
    """Call it every EVERY_S. The store's own check reports an outage."""
    with suppress(UnavailableError):
        store.shelves.put(_SHELF, {k: v.SerializeToString() for k, v in _measured(store, config)}, _KEEP_S)


def disks(store: Store, config: Config) -> list[pb.Disk]:
    """On a mesh, those of the processes that are running."""
    if not config.kafka:
        return [stored.disk for _, stored in _measured(store, config)]
    known = (StoredDisk.FromString(value) for _, value in store.shelves.scan(_SHELF))
    return [stored.disk for stored in known if now_ms() - stored.recent[-1].time_ms < _GONE_AFTER_MS]


def is_full(measured: Iterable[pb.Disk]) -> bool:
    return any(disk.HasField("days_left") and not disk.days_left for disk in measured)


def unmeasured(config: Config) -> str:
    bucket = config.storage and config.storage.is_bucket
    others = {"Kafka": config.kafka, "Cassandra": config.cassandra, "the bucket": bucket}
    names = " and ".join(name for name, used in others.items() if used)
    return names and f"The disks of {names} cannot be seen from here. Watch them with their own tools."


def _measured(store: Store, config: Config) -> Iterator[tuple[str, StoredDisk]]:
    crops = Path(config.storage.url) if config.storage and not config.storage.is_bucket else None
    is_shared = crops is not None and _device(crops) == _device(config.data)
    folders = {"data": (config.data.absolute(), is_shared)}
    if crops and not is_shared:
        folders["storage"] = crops, True
    for role, (folder, has_crops) in folders.items():
        # One machine's container has a new host name each time, and a mesh's share one storage folder.
        name = f"{socket.gethostname()}:{folder}" if config.kafka and role == "data" else str(folder)
        key = name if config.kafka else role
        space = Disk(folder, config.ingest.reserve_mb).space()
        sample = _sample(folder, space.free_bytes)
        if has_crops:
            # They are too many to add up, so all that is not the log or the spool is taken for them.
            sample.store_bytes = space.total_bytes - space.free_bytes - sample.log_bytes - sample.spool_bytes
        stored = StoredDisk.FromString(store.shelves.get(_SHELF, key) or b"")
        if stored.disk.total_bytes != space.total_bytes:
            stored.Clear()  # Another disk, or a larger one.
        add_sample(stored, sample)
        stored.disk.CopyFrom(pb.Disk(name=name, free_bytes=space.free_bytes, total_bytes=space.total_bytes))
        _judge(stored, config, space.reserve_bytes, has_stopped=space.is_low)
        yield key, stored


def _device(folder: Path) -> int:
    folder = folder.absolute()
    return next(path for path in (folder, *folder.parents) if path.exists()).stat().st_dev


def _sample(folder: Path, free_bytes: int) -> Sample:
    sizes = {"log": 0, "spool": 0, "store": 0}
    for path in folder.glob("*.sqlite*"):
        part = path.name.partition(".")[0]
        with suppress(FileNotFoundError):
            sizes[part if part in sizes else "store"] += path.stat().st_size
    return Sample(time_ms=now_ms(), free_bytes=free_bytes, **{f"{k}_bytes": v for k, v in sizes.items()})


def _judge(stored: StoredDisk, config: Config, reserve_bytes: int, has_stopped: bool) -> None:
    disk = stored.disk
    limits = Limits(
        config.retention_days, config.log_retention_days, config.ingest.spool_mb * 1e6, reserve_bytes
    )
    found, free = forecast(stored, limits), f"{_size(disk.free_bytes)} of {_size(disk.total_bytes)} are free."
    if found:
        disk.growth_bytes_per_day = round(found.bytes_per_day)
    if has_stopped:
        disk.days_left, disk.summary = 0, f"It is full, so no video or import is taken. {free}"
    elif found is None:
        disk.summary = (
            f"{free} Its growth is known once the server has run for {duration(MEASURED_AFTER_MS)}."
        )
    elif found.days is not None:
        disk.days_left = found.days
        left = counted(int(found.days), "day") if found.days >= 2 else duration(found.days * 86_400_000)
        growth = f" It grows by {_size(found.bytes_per_day)} a day." if found.bytes_per_day > 0 else ""
        disk.summary = f"It will be full in about {left}. {free}{growth}"
    elif found.bytes_per_day > 0:
        disk.summary = (
            f"{free} It grows by {_size(found.bytes_per_day)} a day, and levels off before it is full."
        )
    else:
        disk.summary = f"{free} It is not growing."
    if has_stopped or (disk.HasField("days_left") and disk.days_left < config.health.min_disk_days):
        summary = f"The disk of {disk.name} is running out. {disk.summary}"
        disk.problem.CopyFrom(pb.Problem(kind=pb.Problem.KIND_LOW_DISK, summary=summary, advice=_ADVICE))


def _size(size_bytes: float) -> str:
    return f"{size_bytes / 1e9:,.1f} GB" if size_bytes >= 1e9 else f"{size_bytes / 1e6:,.1f} MB"
