"""What the watch stages and WatchService of one process share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from roadmesh.config import Config
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.standing import QueryBook
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.watch.alerts.raiser import Crops, Raiser
from roadmesh.watch.road.layouts import Layouts
from roadmesh.watch.sightings.found import Outcome
from roadmesh.watch.sightings.live import LiveSightings
from roadmesh.watch.standing.quotas import Quotas
from roadmesh.watch.standing.roster import Roster, Rosters, Running
from roadmesh.watch.standing.wording import fault_alert, match_alert


class Due(NamedTuple):
    alert: Alert
    crops: Crops = ()
    query: Running | None = None
    """Whose LIMIT it counts towards."""


class Watcher:
    """Any thread may call it."""

    def __init__(self, store: Store, config: Config) -> None:
        self.store, self.config = store, config
        self.book, self.quotas = QueryBook(store.shelves), Quotas(store)
        self.rosters = Rosters(store, config)
        self.layouts = Layouts(store.shelves)
        self.sightings = LiveSightings(store, config)
        self.raiser = Raiser(store, config)
        self._reported: set[tuple[str, str]] = set()

    def raise_all(self, due: Sequence[Due]) -> None:
        """They are durable on return. Those past their query's LIMIT are left out."""
        limited = defaultdict[tuple[str, int], list[str]](list)
        queries = {one.query.stored.id: one.query.stored for one in due if one.query}
        for one in due:
            if one.query and (limit := one.query.query.limit):
                limited[one.query.stored.id, limit].append(one.alert.id)
        refused = {id for quota, ids in limited.items() for id in set(ids) - self.quotas.take(*quota, ids)}
        self.raiser.add_all((one.alert, one.crops) for one in due if one.alert.id not in refused)
        for (query_id, limit), ids in limited.items():
            if self.quotas.settle(query_id, limit, ids):
                detail = f"it has raised its LIMIT of {counted(limit, 'alert')}"
                self.book.stop(queries[query_id], StandingQuery.STATE_FINISHED, detail)
                self.rosters.outdate()

    def suspend(self, roster: Roster, faults: Mapping[str, str]) -> None:
        """The reasons are by query id. The alert comes first, since only a query that runs is replayed."""
        for query_id, reason in faults.items():
            stored = roster.running[query_id].stored
            self.raiser.add(fault_alert(stored, now_ms(), f"is suspended: {reason}"))
            self.book.stop(stored, StandingQuery.STATE_SUSPENDED, reason)
            self.rosters.outdate()

    def keep_up(self) -> None:
        """The work that no stream sets off. Call it about once a second; any number of replicas may."""
        roster = self.rosters.recent()
        stopped = {(id, one.detail) for id, one in roster.idle.items() if one.state == one.STATE_SUSPENDED}
        self.raiser.add_all(
            (fault_alert(roster.idle[id], now_ms(), f"is suspended: {reason}", reason), ())
            for id, reason in stopped - self._reported
        )
        self._reported = stopped
        if any(one.query.on_sightings for one in roster.running.values()):
            self.sightings.close_windows(roster.network(), roster.may_see, partial(self._deliver, roster))

    def _deliver(self, roster: Roster, outcome: Outcome) -> None:
        due = []
        for id, match in outcome.found:
            running = roster.running[match.query]
            due.append(Due(match_alert(id, running, match, "", roster.lists), (), running))
        self.raise_all(due)
        self.suspend(roster, outcome.faults)
