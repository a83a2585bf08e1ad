"""Removes what has passed its retention, and completes what a crash left half done."""

import json
import logging

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store, blanks
from roadmesh.store.guard import BARRED

_SWEPT = ("retention", "swept")
_EVERY_S = 3600
_DAY_S = 86_400

logger = logging.getLogger(__name__)


def sweep(store: Store, config: Config) -> None:
    """For a service. It also corrects Kafka's topics, where `retention_days` has been lowered."""
    sweep_here(store, config)
    if config.kafka:
        from roadmesh.privacy.topics import shorten_topics

        shorten_topics(config)


def sweep_if_due(store: Store, config: Config) -> None:
    """For a command that has done its work. At most hourly, unless a write has just been refused."""
    try:
        if store.exists and (not store.shelves.get(*_SWEPT) or _is_pending(store)):
            sweep_here(store, config)
    except UnavailableError as error:
        logger.warning("What has expired could not be deleted this time: %s", error)


def _is_pending(store: Store) -> bool:
    return bool(list(store.shelves.scan(BARRED, limit=1))) or blanks.is_pending(store.shelves)


def sweep_here(store: Store, config: Config) -> None:
    # Imported here, because most commands find no sweep due.
    from roadmesh.access import terms
    from roadmesh.privacy import amending, corrections, watching
    from roadmesh.privacy.embedded_log import existing_log
    from roadmesh.runtime.topics import DEAD_LETTERS, OBJECTS, SIGHTINGS
    from roadmesh.store.pipelines.subscriptions import SubscriptionBook
    from roadmesh.store.results import Results
    from roadmesh.store.rules import Rules
    from roadmesh.store.tasks import TaskShelves

    amending.finish(store, config, Rules(store.shelves).refresh())
    corrections.sweep(store, config)
    clear_barred(store, config)
    terms.expire(store, config)
    watching.expire(store)
    Results(store.shelves, config).expire()
    oldest_ms = now_ms() - store.retention_s * 1000
    SubscriptionBook(store.shelves).erase_reasons(lambda failure: failure.failed_ms < oldest_ms)
    TaskShelves(store.shelves).expire()
    store.expire()
    with existing_log(config) as log:
        if log:
            log.expire(config.log_retention_days * _DAY_S)
            log.expire_records([SIGHTINGS, OBJECTS, DEAD_LETTERS], store.retention_s)
            log.empty_wal()
    store.shelves.put(_SWEPT[0], {_SWEPT[1]: b"1"}, min(_EVERY_S, store.retention_s))


def clear_barred(store: Store, config: Config) -> None:
    """Takes what the store has refused or removed out of the log, the notes, the frames and kept video."""
    from roadmesh.privacy.embedded_log import existing_log, forget
    from roadmesh.store.coverage import drop_frames
    from roadmesh.store.notes import Notes
    from roadmesh.video import upkeep

    upkeep.sweep(store, config)
    if not (notes := {key: json.loads(note) for key, note in store.shelves.scan(BARRED)}):
        return
    gone = [id for *_, ids in notes.values() for id in ids if store.get(id) is None]
    Notes(store.shelves).forget(gone)
    with existing_log(config) as log:
        if log:
            forget(log, gone)
            log.empty_wal()
    for camera, recording in {(camera, recording) for camera, recording, _ in notes.values()}:
        drop_frames(store, camera, [recording])
    store.shelves.delete(BARRED, notes)
