"""What a worker stores about its subscriptions: their legs, their progress and their failures."""

import logging
import threading
import time
from collections.abc import Collection, Mapping
from weakref import WeakKeyDictionary

from roadmesh.config import Config
from roadmesh.domain.times import now_ms
from roadmesh.pipelines.live import meters
from roadmesh.pipelines.live.jobs import Job
from roadmesh.pipelines.live.roster import Standing
from roadmesh.pipelines.live.upstream import Stream
from roadmesh.store.pipelines.legs import Leg, LegBook
from roadmesh.store.pipelines.subscriptions import Failure, Progress, SubscriptionBook
from roadmesh.store.rules import Rules
from roadmesh.store.shelves import Shelves

_PROGRESS_EVERY_S, _KEEP_EVERY_S = 5, 3600
_REASON_CHARS = 1000

logger = logging.getLogger(__name__)


class Reporter:
    """Any thread may call it."""

    def __init__(self, shelves: Shelves, config: Config) -> None:
        self._shelves, self._legs, self._book = shelves, LegBook(shelves), SubscriptionBook(shelves)
        # A leg outlasts its results, and the listing of its stream, which would otherwise be run again.
        self._keep_s = (2 * config.retention_days + 1) * 86_400
        self._lock = threading.Lock()
        self._is_done: dict[str, dict[str, bool]] = {}
        """By stream and subscription."""
        self._failed: dict[str, Standing] = {}
        """As they stood then. The roster may not show it yet."""
        self._written_s: dict[str, dict[str, tuple[float, float]]] = {}
        """When its progress and its leg were last written."""
        self._counted: WeakKeyDictionary[Job, dict[str, int]] = WeakKeyDictionary()

    def is_done(self, standing: Standing, stream: Stream) -> bool:
        known = self._is_done.setdefault(stream.id, {})
        if standing.stored.id not in known:
            last = self.last_leg(standing, stream)
            known.setdefault(standing.stored.id, last is not None and last.finished)
        return known[standing.stored.id]

    def is_due(self, standing: Standing, stream: Stream) -> bool:
        has_failed = standing.failure or self._failed.get(standing.stored.id) == standing
        return not (has_failed or self._is_done.get(stream.id, {}).get(standing.stored.id))

    def forget_all_but(self, streams: Collection[str]) -> None:
        for known in (self._is_done, self._written_s):
            for stream in known.keys() - streams:
                del known[stream]

    def last_leg(self, standing: Standing, stream: Stream) -> Leg | None:
        one = standing.stored
        return next(reversed(self._legs.of_stream(one.pipeline, one.camera, stream.id, one.id)), None)

    def keep(self, leg: Leg) -> None:
        self._legs.put(leg, self._keep_s)

    def note(self, leg: Leg, reached_ms: int, missed: Mapping[Job, int]) -> None:
        """Call it often. `missed` has the frames that each of its jobs has missed so far."""
        now_s, written = time.monotonic(), self._written_s.setdefault(leg.stream, {})
        progress_s, leg_s = written.get(leg.subscription, (float("-inf"), now_s))
        if now_s - leg_s >= _KEEP_EVERY_S:
            self.keep(leg)
            leg_s = now_s
        if now_s - progress_s >= _PROGRESS_EVERY_S:
            self._progress(leg.subscription, reached_ms, missed)
            written[leg.subscription] = now_s, leg_s

    def finish(self, leg: Leg, reached_ms: int, missed: Mapping[Job, int]) -> None:
        self._progress(leg.subscription, reached_ms, missed)
        self.keep(leg.changed(finished=True, to_ms=reached_ms))
        self._is_done.setdefault(leg.stream, {})[leg.subscription] = True

    def pass_over(self, standing: Standing, stream: Stream) -> None:
        self._is_done.setdefault(stream.id, {})[standing.stored.id] = True

    def fail(self, standing: Standing, stream: Stream, node: str, reason: str) -> None:
        """The removal of an upload stops the work on it, and is no fault of the subscription."""
        one, rules = standing.stored, Rules(self._shelves).refresh()
        if any(map(rules.is_removed, stream.record.recordings)):
            self.pass_over(standing, stream)
            return
        version, reason = standing.version.number, reason[:_REASON_CHARS]
        self._book.fail(one, Failure(version=version, node=node, reason=reason, failed_ms=now_ms()))
        self._failed[one.id] = standing
        meters.FAILURES.inc()
        # Not the reason: a plug-in's message may hold a plate.
        logger.warning(
            "Camera %r: the subscription to %s has failed at node %s", one.camera, one.pipeline, node
        )

    def _progress(self, id: str, reached_ms: int, missed: Mapping[Job, int]) -> None:
        with self._lock:
            before = self._book.progress([id]).get(id, Progress())
            # Each of its nodes that needs pixels misses the same frames.
            more = max(
                (count - self._counted.get(job, {}).get(id, 0) for job, count in missed.items()), default=0
            )
            now = Progress(
                reached_ms=reached_ms or before.reached_ms, missed_frames=before.missed_frames + more
            )
            self._book.put_progress({id: now}, self._keep_s)
            for job, count in missed.items():
                self._counted.setdefault(job, {})[id] = count
