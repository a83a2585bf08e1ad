"""Sends one webhook its alerts, in order, each until it is accepted."""

import logging
import random
import threading
from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from prometheus_client import Counter

from roadmesh.config import Config
from roadmesh.domain.alerts import alert_row, kind_name
from roadmesh.domain.digest import digest
from roadmesh.domain.period import ALWAYS
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.webhooks import WebhookBook
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.stored_alerts_pb2 import StoredWebhook
from roadmesh.watch.alerts.choosing import Wanted
from roadmesh.watch.alerts.posting import Outcome, post
from roadmesh.watch.alerts.raiser import Raiser
from roadmesh.watch.alerts.signing import body_of, signed_headers

FIRST_WAIT_S, LONGEST_WAIT_S = 1.0, 300.0
_LONGEST_ASKED_S = 3600.0
_FAULT_AFTER = 10  # Failures in a row, which take about a quarter of an hour.
_MAX_REFUSALS = 3
# These are about the one message, which would otherwise hold up all the rest until it expired.
_REFUSALS = (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_WAIT_S, _POLL_S = 0.5, 0.25

_TRIES = Counter("roadmesh_webhook_tries", "Alerts posted to webhooks.", ["outcome"])
_ACCEPTED, _FAILED = _TRIES.labels("accepted"), _TRIES.labels("failed")

logger = logging.getLogger(__name__)


class Courier:
    """All that it knows is in the store, so another process can take over at any moment."""

    def __init__(self, store: Store, config: Config, name: str) -> None:
        self._name = name
        self._book, self._log, self._raiser = (
            WebhookBook(store.shelves),
            AlertLog(store),
            Raiser(store, config),
        )

    def run(self, stop: threading.Event, working: Callable[[], None]) -> None:
        """It also ends when the webhook is removed."""
        while not stop.is_set() and (hook := self._book.get(self._name)):
            working()
            if (left_s := (hook.retry_ms - now_ms()) / 1000) > 0:
                stop.wait(min(left_s, _WAIT_S))
            elif self._log.wait(hook.position, _WAIT_S, _POLL_S) and hook == self._book.get(self._name):
                self._send_next(hook, stop)

    def _send_next(self, hook: StoredWebhook, stop: threading.Event) -> None:
        alerts, reached = self._log.after(hook.position)
        alert = next(filter(Wanted(hook.webhook.filter, hook.webhook.with_historical), alerts), None)
        if alert is None:
            self._book.change(self._name, partial(_move_on, position=reached))
            return
        body = body_of(f"alert.{kind_name(alert.kind)}", alert.time_ms, alert_row(alert))
        outcome = post(hook.webhook.url, signed_headers(hook, f"msg_{digest(alert.id)}", body), body, stop)
        if stop.is_set() and not outcome.status:
            return
        (_FAILED if outcome.failure else _ACCEPTED).inc()

        def note(stored: StoredWebhook) -> None:
            if not outcome.failure:
                _move_on(stored, reached if alert is alerts[-1] else int(alert.cursor))
                stored.failures, stored.webhook.failure, stored.webhook.delivered_ms = 0, "", now_ms()
            elif stored == hook:  # Or it has been set anew meanwhile, and is tried again at once.
                _note_failure(stored, outcome, int(alert.cursor))

        if (noted := self._book.change(self._name, note)).key:
            self._report(hook, noted)

    def _report(self, before: StoredWebhook, after: StoredWebhook) -> None:
        failure = after.webhook.failure
        if after.webhook.skipped > before.webhook.skipped:
            logger.warning("webhook %r: an alert was passed over, since %s", self._name, failure)
        elif failure and failure != before.webhook.failure:
            logger.warning("webhook %r: %s", self._name, failure)
        elif before.webhook.failure and not failure:
            logger.info("webhook %r: it takes alerts again", self._name)
        if after.failures == _FAULT_AFTER or after.retry_ms == ALWAYS.to_ms:
            fault = Alert(
                id=digest("webhook", self._name, after.position),
                kind=Alert.KIND_FAULT,
                name=self._name,
                summary=f"The webhook {self._name} is not getting its alerts: {failure}.",
                time_ms=now_ms(),
            )
            self._raiser.add(fault)


def _move_on(hook: StoredWebhook, position: int) -> None:
    hook.position, hook.refusals, hook.retry_ms = max(hook.position, position), 0, 0


def _note_failure(hook: StoredWebhook, outcome: Outcome, position: int) -> None:
    hook.failures += 1
    hook.refusals += outcome.status in _REFUSALS
    hook.webhook.failure = outcome.failure
    wait_s = min(FIRST_WAIT_S * 2 ** min(hook.failures - 1, 20), LONGEST_WAIT_S) * random.uniform(0.8, 1)
    hook.retry_ms = now_ms() + round(1000 * max(wait_s, min(outcome.retry_after_s, _LONGEST_ASKED_S)))
    if outcome.status == HTTPStatus.GONE:
        hook.retry_ms = ALWAYS.to_ms
        hook.webhook.failure += ", so it is off until it is set again or passes a test"
    elif hook.refusals >= _MAX_REFUSALS:
        hook.webhook.skipped += 1
        _move_on(hook, position)
