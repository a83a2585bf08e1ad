"""One alert, and a person's verdict on it."""

from functools import partial
from urllib.parse import urlencode
from weakref import WeakSet

from fastapi import Response
from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.managing.dialogs import ask
from roadmesh.console.playing.buttons import play
from roadmesh.console.visit import Visit
from roadmesh.console.watching import objects
from roadmesh.console.watching.fields import KINDS
from roadmesh.console.widgets import badge, link, picture, tag, typed
from roadmesh.domain.errors import NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.v1 import alerts_pb2 as pb

_Alert = pb.Alert
_VERDICTS = {
    _Alert.VERDICT_UNCONFIRMED: ("Unconfirmed", "warn"),
    _Alert.VERDICT_CONFIRMED: ("Confirmed", "bad"),
    _Alert.VERDICT_DISMISSED: ("Dismissed", ""),
}
_ACTIONS = {_Alert.VERDICT_CONFIRMED: "Confirm", _Alert.VERDICT_DISMISSED: "Dismiss"}
_TONES = {_Alert.KIND_FAULT: "bad", _Alert.KIND_HEALTH: "warn"}
_CROP_DUE_MS = 600_000

_open: "WeakSet[AlertCard]" = WeakSet()
"""Of every page of this console, so that two people do not review one hit."""


class AlertCard(ui.element):
    def __init__(self, visit: Visit, alert: pb.Alert, zone: str) -> None:
        super().__init__("li")
        self._visit, self.alert, self._zone = visit, alert, zone
        with self.classes("alert"):
            self._pictures()
            with tag("div", classes="words"):
                self._words()
            self._verdict = tag("div", classes="verdict")
        self._show_verdict()
        _open.add(self)

    def _pictures(self) -> None:
        # An alert can come before its vehicle's sighting, whose crop it shows if it has none of its own.
        is_recent = now_ms() - self.alert.raised_ms < _CROP_DUE_MS
        with tag("div", classes="pictures"):
            for index, seen in enumerate(self.alert.objects[: objects.MOST_SHOWN]):
                asked = {"id": self.alert.id, "index": index, "purpose": self._visit.purpose.strip()}
                address = f"/crop/alert?{urlencode(asked)}"
                with link("", address, target="_blank", title="Open at full size"):
                    picture(address, seen.plate or objects.looks(seen), is_recent and bool(seen.sighting))

    def _words(self) -> None:
        alert, zone = self.alert, self._zone
        with tag("div", classes="line"):
            badge(KINDS.get(alert.kind, "Alert"), _TONES.get(alert.kind, ""))
            tag("h2", alert.name)
            tag("time", times.shown(alert.time_ms, zone))
            if alert.camera:
                link(alert.camera, f"/cameras?{urlencode({'camera': alert.camera})}")
            if alert.historical:
                badge("Historical").props["title"] = f"Raised {times.shown(alert.raised_ms, zone)}"
        tag("p", alert.summary)
        if alert.kind == _Alert.KIND_HEALTH:
            self._advice()
            return
        objects.describe(alert.objects, zone)
        objects.values(alert.values)
        self._hits()
        if alert.kind != _Alert.KIND_FAULT and (alert.camera or alert.objects):
            with tag("div", classes="actions"), play(self._visit, alert_id=alert.id):
                tag("span", "Video and case")

    def _advice(self) -> None:
        alert = self.alert
        if "advice" in alert.values:
            tag("p", alert.values.fields["advice"].string_value, "soft")
        link("Open the health page", f"/health?{urlencode({'find': alert.camera})}")

    def _hits(self) -> None:
        read = ", ".join(dict.fromkeys(seen.plate for seen in self.alert.objects if seen.plate))
        for hit in self.alert.hits:
            with tag("dl", classes="values hit"):
                for name, text, classes in (
                    ("Read", read, "mono"),
                    ("Listed, one character off" if hit.near else "Listed", hit.plate, "mono"),
                    ("List", hit.watchlist, ""),
                    ("Reason", hit.reason, ""),
                    ("Owner", hit.owner, ""),
                    ("Expires", times.shown_end(hit.expires_ms, self._zone), ""),
                ):
                    with tag("div", classes="near" if hit.near and classes else ""):
                        tag("dt", name)
                        tag("dd", text, classes)

    def _show_verdict(self) -> None:
        alert = self.alert
        is_reviewed = alert.verdict in _ACTIONS
        awaits = bool(alert.hits) and not is_reviewed
        is_quiet = alert.historical or alert.verdict == _Alert.VERDICT_DISMISSED
        self.classes("quiet" if is_quiet else "awaits" if awaits else "", remove="quiet awaits")
        with self._verdict.clear():
            if awaits or is_reviewed:
                word, tone = _VERDICTS[_Alert.VERDICT_UNCONFIRMED if awaits else alert.verdict]
                badge(word, "" if is_quiet else tone)
            if is_reviewed:
                tag("small", f"By {alert.reviewed_by}, {times.shown(alert.reviewed_ms, self._zone)}")
                if alert.review_note:
                    tag("q", alert.review_note)
            elif awaits:
                tag("small", "Check the picture before acting.")
            with tag("div", classes="line"):
                for verdict, action in _ACTIONS.items():
                    if verdict != alert.verdict:
                        button = ui.button(action, on_click=partial(self._review, verdict))
                        button.props("outline" if awaits else "flat dense")

    def _review(self, verdict: pb.Alert.Verdict) -> None:
        visit, id = self._visit, self.alert.id

        async def work() -> None:
            request = pb.ReviewAlertRequest(id=id, verdict=verdict, note=typed(note))
            reviewed = (await visit.call(visit.services.alerts.ReviewAlert, request)).alert
            for card in [card for card in _open if card.alert.id == id and not card.is_deleted]:
                card._take_verdict(reviewed)

        action = _ACTIONS[verdict]
        # It shows the alert again, since a new one may have moved the list under the pointer.
        with ask().form(f"{action} this {'hit' if self.alert.hits else 'alert'}?", action, work):
            self._pictures()
            tag("p", self.alert.summary).style("overflow-wrap: anywhere")
            self._hits()
            note = ui.input("Note").props("autofocus autocomplete=off")

    def _take_verdict(self, reviewed: pb.Alert) -> None:
        for field in ("verdict", "reviewed_by", "reviewed_ms", "review_note"):
            setattr(self.alert, field, getattr(reviewed, field))
        self._show_verdict()


@frame.route("/crop/alert")
async def _crop(visit: Visit) -> Response:
    asked = visit.request.query_params
    if (index := asked.get("index", "0")) not in map(str, range(objects.MOST_SHOWN)):
        return Response(status_code=404)
    try:
        request = pb.GetAlertCropRequest(id=asked.get("id", ""), index=int(index))
        found = await visit.call(visit.services.alerts.GetAlertCrop, request)
    except NotFoundError:
        return Response(status_code=404)
    return Response(found.jpeg, media_type="image/jpeg")
