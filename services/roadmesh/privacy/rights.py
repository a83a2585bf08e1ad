"""Disclosing and erasing everything about a plate."""

from collections.abc import Iterator

from roadmesh.access import terms
from roadmesh.config import Config
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.times import format_time, now_ms
from roadmesh.privacy import corrections
from roadmesh.privacy.archive import File, json_file, sighting_files
from roadmesh.privacy.embedded_log import existing_log, forget
from roadmesh.privacy.holds import Holds
from roadmesh.privacy.retention import clear_barred
from roadmesh.privacy.watching import Watched
from roadmesh.store import Store, blanks
from roadmesh.store.guard import note_barred
from roadmesh.store.notes import Notes
from roadmesh.store.pipelines.subscriptions import SubscriptionBook
from roadmesh.store.results import Results
from roadmesh.store.rules import Rules
from roadmesh.store.search import Search
from roadmesh.store.tasks import TaskShelves
from roadmesh.v1 import privacy_pb2 as pb
from roadmesh.video import upkeep

_SEARCH_COLUMNS = ("time", "user", "action", "purpose")


def disclosure(store: Store, config: Config, key: str) -> Iterator[File]:
    """A search's terms are left out, since they may name other people's plates."""
    sightings, holds = list(store.of_plate(key, Search())), Holds(store)
    held = list(holds.of_plate(key))
    searches = [
        dict(zip(_SEARCH_COLUMNS, (format_time(one.time_ms), one.user, one.action, one.purpose), strict=True))
        for one in terms.entries_naming(store, key)
    ]
    ids = {one.id for one in sightings}
    watched = Watched(store, key, ids)
    about = {"plate_key": key, "made": format_time(now_ms()), "retention_days": store.retention_s / 86_400}
    counts = {"sightings": len(sightings), "holds": len(held), "searches": len(searches)}
    counts |= {
        "alerts": len(watched.alerts),
        "watchlist_entries": len(watched.entries),
        "queries": len(watched.queries),
    }
    yield json_file("summary.json", about | counts)
    yield from sighting_files(sightings, store.crop)
    yield "searches.csv", map(str.encode, csv_lines(reversed(searches), _SEARCH_COLUMNS))
    yield from watched.files()
    yield corrections.disclosed(store, key, ids)
    if results := [row.as_json() for row in Results(store.shelves, config).naming(key, ids)]:
        yield json_file("results.json", results)
    for number, (hold, own) in enumerate(held, 1):
        yield from holds.files(hold, own, f"holds/{number}/")


def erase(
    store: Store, config: Config, key: str, dry_run: bool, until_ms: int | None = None
) -> pb.ErasePlateResponse:
    """Each step can be repeated, so running it again completes one that was cut short.

    `until_ms` is when it was first erased, for a store that has been restored from before then.
    """
    until_ms, found = until_ms or now_ms(), list(store.of_plate(key, Search()))
    if not dry_run:
        Rules(store.shelves).erase(key, until_ms, [one.id for one in found if one.time_ms > until_ms])
        found = list(store.of_plate(key, Search()))  # With those that were written before the rule showed.
    found = list({one.id: one for one in [*found, *corrections.erase(store, key, dry_run)]}.values())
    ids = {one.id for one in found}
    watched = Watched(store, key, ids)
    if not dry_run:
        watched.erase()  # Before the sightings, by which some alerts are found.
        Notes(store.shelves).erase(key)
        Results(store.shelves, config).erase(key, sorted(ids))
        SubscriptionBook(store.shelves).erase_reasons(lambda failure: terms.spells(key, failure.reason))
        TaskShelves(store.shelves).erase_reasons(lambda reason: terms.spells(key, reason))
        note_barred(store, found)
        blanks.note_erased(store, found)
        store.remove(ids)
        store.forget_plate(key)
    entries = terms.erase_plate(store, key, dry_run)
    if not dry_run:
        with existing_log(config) as log:
            if log:
                forget(log, ids, key)
                log.scrub()
        clear_barred(store, config)
        store.scrub()
    remains = [*watched.remains(), *_remains(store, config, key, until_ms)]
    remains += upkeep.remains(store, config, found, dry_run)
    return pb.ErasePlateResponse(
        sightings=len(found), alerts=len(watched.alerts), audit_terms=entries, remains=remains
    )


def _remains(store: Store, config: Config, key: str, erased_ms: int) -> Iterator[str]:
    for hold, own in Holds(store).of_plate(key):
        kept = f"{len(own):,} of its sightings{', with any alerts' if hold.alerts else ''}"
        yield f"The hold {hold.name!r} keeps {kept}, until it is released."
    if config.kafka:
        from roadmesh.privacy.topics import topics_remain

        yield topics_remain(config, erased_ms)
    if config.cassandra:
        yield (
            "Cassandra's files keep deleted rows, which no query returns, until they are compacted. "
            "`nodetool flush` and then `nodetool compact`, on each node, do that now."
        )
    if config.storage:
        yield (
            f"Its crops are deleted from {config.storage.url}, but not from any versions, snapshots "
            "or freed space that the storage itself keeps."
        )
    if config.kafka or (config.data / "spool.sqlite").exists():
        yield "Video in ingest's spool may show it, until ten minutes after that video is analysed or sent."
    if (config.data / "relay.sqlite").exists():
        yield f"So may video that waits for subscriptions, for up to {config.pipelines.backlog_hours:g} h."
