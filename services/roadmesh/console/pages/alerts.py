"""Alerts as they are raised, and those that came before."""

import asyncio
import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from nicegui import background_tasks, ui

from roadmesh.console import frame
from roadmesh.console.asking.form import Form, offer_cameras
from roadmesh.console.asking.terms import Terms
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.visit import NotServedError, Visit
from roadmesh.console.watching import feed
from roadmesh.console.watching.alert_card import AlertCard
from roadmesh.console.watching.fields import KINDS
from roadmesh.console.watching.lamp import Lamp
from roadmesh.console.widgets import link, tag
from roadmesh.domain.alerts import VERDICTS, alert_filter, kind_name
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.v1 import alerts_pb2 as pb

PAGE = 25

_RETRY_S = 5
_FILTERS = ("kind", "name", "camera", "plate", "verdict", "historical", "from", "to")


@frame.page("/alerts", "Alerts", "notifications", order=62, group="Watch", service="watch")
def build(visit: Visit) -> None:
    _Alerts(visit)


class _Alerts:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._form = visit, Form(visit)
        self._following: asyncio.Task[Any] | None = None
        self._cards: list[AlertCard] = []
        self._held_back = 0
        self._fields()
        self._terms = self._form.terms.changed(before=visit.request.query_params.get("before", ""))
        with Lamp() as self._lamp:
            self._historical = ui.button(on_click=lambda: self._open(self._terms)).props("flat dense")
        self._outcome = Outcome().classes("card")
        ui.context.client.on_delete(self._stop)
        background_tasks.create(offer_cameras(visit, self._form), name="cameras")
        self._open(self._terms)

    def _fields(self) -> None:
        form, is_set = self._form, any(name in self._visit.request.query_params for name in _FILTERS)
        with tag("details", classes="card filters", open=is_set):
            tag("summary", "Filters")
            with tag("form", classes="fields ask", role="search") as fields:
                form.choice(
                    "kind", "Kind", {"": "Any"} | {kind_name(kind): name for kind, name in KINDS.items()}
                )
                form.text("name", "Name", "Query, list, line or zone")
                form.camera()
                form.text("plate", "Plate").props("input-class=upper")
                form.choice("verdict", "Verdict", {"": "Any"} | {word: word.title() for word in VERDICTS})
                form.choice("historical", "Historical", {"": "Shown", "no": "Hidden"})
                with tag("div", classes="fields scope"):
                    form.period()
                    ui.button("Show").props("type=submit")
                    link("Clear", "/alerts")
        fields.on("submit.prevent", lambda: self._open(form.terms), args=[])

    def _open(self, terms: Terms) -> None:
        self._stop()
        self._lamp.show("", "Connecting")
        self._hold_back(0)
        self._outcome.load(partial(self._load, terms))

    async def _open_later(self, terms: Terms) -> None:
        await asyncio.sleep(_RETRY_S)
        self._open(terms)

    def _stop(self) -> None:
        if self._following:
            self._following.cancel()

    async def _load(self, terms: Terms) -> None:
        self._stop()
        # After a long loss of its connection the page is loaded again, from this address.
        ui.run_javascript(f"history.replaceState(null, '', {json.dumps(terms.link('/alerts'))})")
        try:
            request, zone = _question(terms), terms.zone
            messages = await self._visit.collect(self._visit.services.alerts.ListAlerts, request)
        except Exception as error:
            self._lamp.show("bad", "Not connected", "No alerts are coming to this page.")
            if isinstance(error, UnavailableError | NotServedError):  # Nobody may be there to ask again.
                self._following = background_tasks.create(self._open_later(terms), name="alerts")
            raise
        self._terms, self._visit.session.zone = terms, zone
        self._draw([alert for message in messages for alert in message.alerts])
        if terms["before"]:
            self._lamp.show("warn", "Paused", "These are older alerts. New ones appear under Newest.")
            return
        after = pb.SubscribeAlertsRequest(
            filter=request.filter, cursor=messages[0].cursor, with_historical=not request.without_historical
        )
        self._following = background_tasks.create(self._follow(after), name="alerts")

    def _draw(self, alerts: Sequence[pb.Alert]) -> None:
        self._empty = _nothing(self._terms)
        with tag("ol", classes="list alerts", aria_label="Alerts") as self._list:
            self._cards = [AlertCard(self._visit, alert, self._terms.zone) for alert in alerts[:PAGE]]
        with tag("div", classes="line pages"):
            newest = ui.button("Newest", on_click=lambda: self._turn("")).props("outline")
            self._older = ui.button("Older", on_click=lambda: self._turn(self._cards[-1].alert.cursor))
        self._older.props("outline")
        self._empty.visible, self._older.visible = not alerts, len(alerts) > PAGE
        newest.visible = bool(self._terms["before"])

    def _turn(self, before: str) -> None:
        self._open(self._terms.changed(before=before))

    async def _follow(self, request: pb.SubscribeAlertsRequest) -> None:
        with self._outcome:
            await feed.follow(self._visit, request, self._lamp, self._take)

    def _take(self, alerts: Sequence[pb.Alert]) -> None:
        period = self._terms.period
        wanted = [a for a in alerts if not period.HasField("from_ms") or a.time_ms >= period.from_ms]
        wanted = [a for a in wanted if not period.HasField("to_ms") or a.time_ms < period.to_ms]
        # An archive that is being processed would push what is happening now off the page.
        current = [alert for alert in wanted if not alert.historical]
        self._hold_back(self._held_back + len(wanted) - len(current))
        if not current:
            return
        with self._list:
            for alert in current[-PAGE - 1 :]:
                self._cards.insert(0, AlertCard(self._visit, alert, self._terms.zone).classes("fresh"))
                self._cards[0].move(target_index=0)
        while len(self._cards) > PAGE:
            self._cards.pop().delete()
            self._older.visible = True
        self._empty.visible = False
        self._lamp.ring(len(current))

    def _hold_back(self, number: int) -> None:
        self._held_back, self._historical.visible = number, bool(number)
        self._historical.text = f"Show {counted(number, 'new historical alert')}"


def _question(terms: Terms) -> pb.ListAlertsRequest:
    period = terms.period
    period.present = False
    kinds, names, cameras, verdicts = (
        filter(None, [terms[one]]) for one in ("kind", "name", "camera", "verdict")
    )
    return pb.ListAlertsRequest(
        filter=alert_filter(kinds, names, cameras, terms["plate"], verdicts),
        period=period,
        limit=PAGE + 1,
        before=terms["before"],
        without_historical=terms["historical"] == "no",
    )


def _nothing(terms: Terms) -> ui.element:
    if terms["before"] or any(terms[name] for name in _FILTERS):
        return state("search_off", "No alert matches", "Clear a filter, or widen the period.")
    advice = "Alerts come from standing queries, watchlists, and the lines and zones drawn for a camera."
    with state("notifications_none", "No alerts for you yet", advice) as box, tag("div", classes="line"):
        link("Add a query", "/queries/edit")
        link("Add a watchlist", "/watchlists")
    return box
