"""Runs queries `FROM Sightings` on the revisions that streams issue."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from weakref import WeakKeyDictionary

from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.domain.revisions import sighting_of
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.v1.records_pb2 import SightingRecord
from roadmesh.watch.engine.limits import LimitError
from roadmesh.watch.engine.logic import normal
from roadmesh.watch.engine.network import Network, Plan
from roadmesh.watch.language import tree
from roadmesh.watch.sightings.found import Found, Outcome
from roadmesh.watch.sightings.join import Join
from roadmesh.watch.sightings.noticeboard import MaySee, Noticeboard
from roadmesh.watch.sightings.seen import observed
from roadmesh.watch.sightings.tallies import Tallies

LATE_MS = 86_400_000
"""How much longer a late sighting is noted, so that cameras that are processed in turn still pair."""


class _Queries:
    """A network's queries on sightings."""

    def __init__(self, network: Network) -> None:
        plans = [plan for plan in network.plans.values() if plan.query.on_sightings]
        self.bits = sum(plan.bits for plan in plans)
        self.summaries = [plan for plan in plans if plan.query.form is tree.Form.SUMMARY]
        self.windows = {plan.window for plan in self.summaries}
        self.joins = {plan: Join(plan) for plan in plans if plan.query.form is not tree.Form.SUMMARY}
        self.has_pairs = any(plan.query.variables > 1 for plan in plans)
        self.patient = sum(1 << plan.first_bit + n for plan in self.joins for n in _unknowns(plan))
        """The variables that wait for a final revision."""


class LiveSightings:
    """Its state is all in the store, so any thread of any replica may call it, and a replay does no harm."""

    def __init__(
        self, store: Store, config: Config, scope: str = "", clock: Callable[[], int] = now_ms
    ) -> None:
        """A revision replaces its sighting's notes within a scope, so each set of queries needs its own."""
        self._scope, self._clock = scope, clock
        self._lateness_ms = round(config.watch.lateness_s * 1000)
        self._board = Noticeboard(store)
        self._tallies = Tallies(self._board, store.shelves, self._lateness_ms, scope)
        self._queries = WeakKeyDictionary[Network, _Queries]()

    def matches(
        self, network: Network, camera: str, revisions: Iterable[SightingRecord], may_see: MaySee
    ) -> Outcome:
        """LIMIT is left to the caller, who alone knows which matches are new."""
        queries, outcome = self._of(network), Outcome()
        if not queries.bits or not (records := list(revisions)):
            return outcome
        rules = self._board.rules.refresh()
        for record in records:
            issued = sighting_of(record, camera)
            sighting = rules.applied_to(issued)
            met = defaultdict[Plan, list[int]](list)
            if sighting and record.state != SightingRecord.STATE_RETRACTED:
                bits = queries.bits if sighting.final else queries.bits & ~queries.patient
                for plan, variable in network.inputs_in(network.judge(observed(sighting)) & bits):
                    if plan.key not in outcome.faults and may_see(plan.key, camera, sighting.recording):
                        met[plan].append(variable)
            for window in queries.windows:
                counting = [plan for plan in met if plan.window == window and plan not in queries.joins]
                self._tallies.note(sighting or issued, window, counting, self._clock())
            self._combine(sighting or issued, queries, met, may_see, outcome)
        return outcome

    def close_windows(self, network: Network, may_see: MaySee, deliver: Callable[[Outcome], None]) -> None:
        """Gives the totals that are due. A window is given again if `deliver` does not return."""
        self._tallies.close(self._of(network).summaries, may_see, deliver, self._clock())

    def _of(self, network: Network) -> _Queries:
        if (queries := self._queries.get(network)) is None:
            queries = self._queries[network] = _Queries(network)
        return queries

    def _combine(
        self,
        sighting: Sighting,
        queries: _Queries,
        met: dict[Plan, list[int]],
        may_see: MaySee,
        outcome: Outcome,
    ) -> None:
        """It writes before it reads, so of several sightings that come at once, the last sees them all."""
        seen = observed(sighting)
        joins = [(queries.joins[plan], variables) for plan, variables in met.items() if plan in queries.joins]
        if queries.has_pairs:
            lanes = [lane for join, variables in joins for lane in join.lanes(seen, variables)]
            window = max((join.plan.window for join, _ in joins if join.plan.query.variables > 1), default=0)
            age_ms = self._clock() - seen.tick  # Below zero where a camera's clock is ahead.
            extra_ms = LATE_MS if age_ms > self._lateness_ms else max(-age_ms, 0)
            keep_s = (window + self._lateness_ms + extra_ms) / 1000
            self._board.post(sighting, f"{self._scope}/pairs", lanes, keep_s)
        for join, variables in joins:
            key = join.plan.key
            try:
                matches = join.matches(seen, variables, partial(self._board.read, key, may_see))
            except LimitError as error:
                outcome.faults[key] = str(error)
            else:
                outcome.found.extend(Found(digest(key, *(o.id for o in m.objects)), m) for m in matches)


def _unknowns(plan: Plan) -> set[int]:
    """The variables of which it asks that something IS NULL. A plate may yet be read while one is in view."""

    def within(condition: tree.Condition) -> Iterator[int]:
        if isinstance(condition, tree.And | tree.Or):
            for part in condition.parts:
                yield from within(part)
        elif isinstance(condition, tree.IsNull):
            yield condition.attribute.variable

    return set(within(normal(plan.query.where)))
