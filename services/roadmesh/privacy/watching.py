"""What the watch service keeps of a plate or a source: alerts, watchlist entries and standing queries."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from roadmesh.access.terms import spells
from roadmesh.domain.plates import plate_key
from roadmesh.domain.plurals import counted
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.times import format_time, now_ms
from roadmesh.privacy.alert_rows import Row, alert_files, alert_row
from roadmesh.privacy.archive import File
from roadmesh.store import Store
from roadmesh.store.alerts import plates
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.webhooks import WebhookBook
from roadmesh.store.amendments import Amendment
from roadmesh.store.rules import Rules
from roadmesh.store.standing import QueryBook
from roadmesh.store.watchlists import drafts
from roadmesh.store.watchlists.heads import Heads
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.watch.alerts.raiser import is_barred

_ENTRY_COLUMNS = ("watchlist", "plate", "owner", "reason", "expires")
_QUERY_COLUMNS = ("name", "owner", "added", "purpose")


class Watched:
    """One plate, and the ids of its sightings, by which alerts from before it was read are known."""

    def __init__(self, store: Store, key: str, sighting_ids: Collection[str]) -> None:
        self._store, self._key, self._ids = store, key, sighting_ids
        self._log, self._heads = AlertLog(store), Heads(store.shelves)
        self.alerts = list(plates.of_plate(self._log, key, sighting_ids))[::-1]
        self.entries = list(self._heads.of_plate(key))
        self.queries = [query for query in QueryBook(store.shelves).all() if _names(query, key)]

    def erase(self) -> None:
        """What is in force is somebody's standing decision. It stays, and `remains` reports it."""
        for alert in self.alerts:
            self._log.erase(alert)
        for name in {watchlist.name for watchlist, entry in self.entries if entry.expires_ms <= now_ms()}:
            drafts.prune(self._heads, name, self._key)
        drafts.tidy(self._heads, pruning=False)

    def remains(self) -> Iterator[str]:
        for watchlist, entry in self.entries:
            if entry.expires_ms > now_ms():
                yield (
                    f"The watchlist {watchlist.name!r} lists it for {entry.owner} until "
                    f"{format_time(entry.expires_ms)}. Take it off with `watchlists remove`, and erase again."
                )
        for query in self.queries:
            yield f"The standing query {query.name!r} names it. Use `queries remove`, and erase again."
        hooks = WebhookBook(self._store.shelves).all()
        for name, hook in hooks.items():
            if plate_key(hook.webhook.filter.plate) == self._key:
                yield f"The webhook {name!r} asks for it. Use `webhooks remove`, and erase again."
        if self.alerts and hooks:
            yield f"{counted(len(hooks), 'webhook')} may have been sent its alerts; ask those who run them."

    def files(self) -> Iterator[File]:
        """Queries' texts are left out, since they may name other people's plates."""
        yield from alert_files(self._alert_rows())
        entries = [(of.name, e.plate, e.owner, e.reason, format_time(e.expires_ms)) for of, e in self.entries]
        yield _sheet("watchlists.csv", _ENTRY_COLUMNS, entries)
        queries = [(q.name, q.audience.owner, format_time(q.added_ms), q.purpose) for q in self.queries]
        yield _sheet("queries.csv", _QUERY_COLUMNS, queries)

    def _alert_rows(self) -> Iterator[tuple[Row, bytes | None]]:
        """One for each object that is this vehicle, or one with no object."""
        for alert in self.alerts:
            own = [
                index
                for index, one in enumerate(alert.objects)
                if plate_key(one.plate) == self._key or one.sighting in self._ids
            ]
            for index in own:
                yield alert_row(alert, index, self._key), self._log.crop(alert, index)
            if not own:
                yield alert_row(alert, None, self._key), None


def remove_alerts(store: Store, rules: Rules, removal: Amendment) -> None:
    """Call it before the sightings go: a period takes the whole stay of those first seen in it."""

    def is_removed(sighting_id: str) -> bool:
        return (sighting := store.get(sighting_id)) is not None and rules.applied_to(sighting) is None

    log = AlertLog(store)
    for alert in log.newest_first():
        ids = (one.sighting for one in alert.objects if one.sighting and one.camera == removal.camera)
        if is_barred(rules, alert) or any(map(is_removed, ids)):
            log.erase(alert)


def expire(store: Store) -> None:
    AlertLog(store).expire()
    drafts.tidy(Heads(store.shelves))


def _names(query: StandingQuery, key: str) -> bool:
    return any(map(partial(spells, key), (query.text, query.name, query.purpose)))


def _sheet(name: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> File:
    return name, map(str.encode, csv_lines((dict(zip(columns, row, strict=True)) for row in rows), columns))
