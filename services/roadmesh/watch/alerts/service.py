"""AlertService: every answer is audited, and holds only what the caller may see."""

import re
import threading
import time
from collections.abc import Iterator
from itertools import islice, takewhile

from grpc import ServicerContext

from roadmesh.access.caller import before_answering, caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.alerts import VERDICTS
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.rpc.messages import from_period, pages
from roadmesh.rpc.seats import Seats
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.plates import plates_of
from roadmesh.v1 import alerts_pb2 as pb
from roadmesh.v1.alerts_pb2_grpc import AlertServiceServicer
from roadmesh.watch.alerts.choosing import Wanted, visible
from roadmesh.watch.alerts.webhooks import Webhooks

MAX_NOTE_CHARS = 500
HEARTBEAT_S = 5.0
"""A subscription's key is checked before each message, so a quiet one gets empty messages."""

_POLL_S = 0.02
_WAIT_S = 0.5


class AlertService(AlertServiceServicer):
    def __init__(self, store: Store, config: Config, closing: threading.Event | None = None) -> None:
        """Subscriptions end when `closing` is set."""
        self._store, self._closing = store, closing or threading.Event()
        self._gate, self._log, self._seats = Gate(store, config), AlertLog(store), Seats()
        self._webhooks = Webhooks(store, self._gate)

    def ListAlerts(
        self, request: pb.ListAlertsRequest, context: ServicerContext
    ) -> Iterator[pb.ListAlertsResponse]:
        wanted, period = Wanted(request.filter, not request.without_historical), from_period(request.period)
        end = self._log.end()
        up_to = _position(request.before, end) - 1 if request.before else end
        self._gate.audit("list_alerts", request, _plates(request.filter))
        stored = takewhile(lambda _: context.is_active(), self._log.newest_first(up_to, period.from_ms))
        asked = (one for one in stored if period.from_ms <= one.time_ms < period.to_ms and wanted(one))
        for page in pages(islice(visible(self._gate, asked), request.limit or None)):
            yield pb.ListAlertsResponse(alerts=page, cursor=str(end))

    def SubscribeAlerts(
        self, request: pb.SubscribeAlertsRequest, context: ServicerContext
    ) -> Iterator[pb.SubscribeAlertsResponse]:
        wanted, end = Wanted(request.filter, request.with_historical), self._log.end()
        position = _position(request.cursor, end) if request.cursor else end
        with self._seats.take(caller.get()):
            self._gate.audit("subscribe_alerts", request, _plates(request.filter))
            alerts: list[pb.Alert] = []
            heartbeat_s = 0.0
            while context.is_active():
                if alerts or time.monotonic() >= heartbeat_s:
                    yield pb.SubscribeAlertsResponse(alerts=alerts, cursor=str(position))
                    heartbeat_s = time.monotonic() + HEARTBEAT_S
                if self._closing.is_set():
                    raise UnavailableError("the server is shutting down")
                alerts, position = self._next(position, wanted)

    def GetAlertCrop(
        self, request: pb.GetAlertCropRequest, context: ServicerContext
    ) -> pb.GetAlertCropResponse:
        check_name(request.id, "an alert's id")
        self._gate.audit("alert_crop", request)
        alert, index = self._named(request.id), request.index
        if index < len(alert.objects):
            jpeg = self._log.crop(alert, index) or self._sightings_crop(alert.objects[index].sighting)
            if jpeg:
                return pb.GetAlertCropResponse(jpeg=jpeg)
        raise NotFoundError("that alert has no such crop")

    def ReviewAlert(self, request: pb.ReviewAlertRequest, context: ServicerContext) -> pb.ReviewAlertResponse:
        if request.verdict not in VERDICTS.values():
            raise InputError(f"a verdict is one of {', '.join(VERDICTS)}")
        if len(request.note) > MAX_NOTE_CHARS:
            raise InputError(f"a note may have at most {MAX_NOTE_CHARS} characters")
        alert = self._named(check_name(request.id, "an alert's id"))
        self._gate.audit("review_alert", request, sorted(plates_of(alert)), needs_purpose=False)

        def review(stored: pb.Alert) -> None:
            stored.verdict, stored.review_note = request.verdict, request.note
            stored.reviewed_by, stored.reviewed_ms = caller.get().name, now_ms()

        self._log.edit(alert, review)
        return pb.ReviewAlertResponse(alert=self._named(request.id))

    def SetWebhook(self, request: pb.SetWebhookRequest, context: ServicerContext) -> pb.SetWebhookResponse:
        return self._webhooks.set(request)

    def ListWebhooks(
        self, request: pb.ListWebhooksRequest, context: ServicerContext
    ) -> pb.ListWebhooksResponse:
        return pb.ListWebhooksResponse(webhooks=self._webhooks.listed())

    def RemoveWebhook(
        self, request: pb.RemoveWebhookRequest, context: ServicerContext
    ) -> pb.RemoveWebhookResponse:
        self._webhooks.remove(request.name)
        return pb.RemoveWebhookResponse()

    def TestWebhook(self, request: pb.TestWebhookRequest, context: ServicerContext) -> pb.TestWebhookResponse:
        return pb.TestWebhookResponse(failure=self._webhooks.test(request.name, self._closing))

    def _next(self, position: int, wanted: Wanted) -> tuple[list[pb.Alert], int]:
        # The gate would end the call at a change of grants. Here each message is judged by the latest ones.
        before_answering.get({}).pop(self._gate, None)
        if not self._log.wait(position, _WAIT_S, _POLL_S):
            return [], position
        alerts, position = self._log.after(position)
        asked = list(filter(wanted, alerts))
        return asked and list(visible(self._gate, asked)), position

    def _named(self, alert_id: str) -> pb.Alert:
        for alert in visible(self._gate, filter(None, [self._log.get(alert_id)])):
            return alert
        raise NotFoundError(f"there is no alert {alert_id!r}")

    def _sightings_crop(self, sighting_id: str) -> bytes | None:
        sighting = self._store.get(sighting_id) if sighting_id else None
        return self._store.crop(sighting_id) if sighting and self._gate.may_see(sighting) else None


def _position(cursor: str, end: int) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", cursor) or int(cursor) > end:
        raise InputError(f"{cursor[:40]!r} is no cursor of this site; give an alert's, or 0 for all")
    return int(cursor)


def _plates(filter: pb.AlertFilter) -> list[str]:
    return [filter.plate] if filter.plate else []
