"""What has crossed a camera's lines."""

from collections.abc import Sequence

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.asking.form import Form
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import paged, row, table, tag
from roadmesh.domain.labels import TYPE_OF_LABEL
from roadmesh.v1.road_pb2 import CountCrossingsRequest, CrossingCount

_STEPS = {"": "One total", "15m": "15 minutes", "1h": "Hours", "1d": "Days", "1w": "Weeks"}
_TYPES = {"": "All vehicles", "each": "Each vehicle type"} | {
    label: label.capitalize() for label in TYPE_OF_LABEL if label != "vehicle"
}
_DAY_AND_A_HALF_MS = 36 * 3_600_000


class Crossings:
    def __init__(self, visit: Visit, camera: str, latest_ms: int | None) -> None:
        """Unless the link has a period, it is the day of `latest_ms`."""
        self._visit, self._camera, self._form = visit, camera, Form(visit)
        with tag("section", classes="card stack crossings", aria_label="Crossings"):
            tag("h2", "Crossings")
            self._outcome = Outcome()
            with tag("form", classes="fields").on("submit.prevent", self._ask, args=[]):
                self._form.period()
                self._form.choice("type", "Type", _TYPES)
                self._form.choice("step", "Steps", _STEPS)
                ui.button("Count").props("type=submit")
            tag("small", "A line counts only in video that was analysed after it was saved.")
        if latest_ms is not None and not {"from", "to", "tz"} & visit.request.query_params.keys():
            start_ms = self._midnight(latest_ms)
            self._form.set("from", times.typed(start_ms, visit.zone))
            self._form.set("to", times.typed(self._midnight(start_ms + _DAY_AND_A_HALF_MS), visit.zone))

    def load(self) -> None:
        self._outcome.load(self._count, "Counting…")

    def _midnight(self, time_ms: int) -> int:
        return times.day_start_ms(times.local(time_ms, self._visit.zone).date(), self._visit.zone)

    def _ask(self) -> None:
        ui.navigate.history.replace(self._form.terms.changed(camera=self._camera).link("/layout"))
        self.load()

    async def _count(self) -> None:
        terms = self._form.terms
        request = CountCrossingsRequest(
            camera=self._camera,
            period=terms.period,
            step=terms["step"],
            timezone=terms.zone,
            labels=[] if terms["type"] in ("", "each") else [terms["type"]],
            by_label=terms["type"] == "each",
        )
        pages = await self._visit.collect(self._visit.services.road.CountCrossings, request)
        if counts := [count for page in pages for count in page.counts]:
            paged(counts, lambda shown: _table(shown, request))
        else:
            tag("p", "No crossings in this period.", "note")


def _table(counts: Sequence[CrossingCount], asked: CountCrossingsRequest) -> None:
    parts = ["From"] * bool(asked.step) + ["Type"] * asked.by_label
    with table("Crossings of each line", "Line", *parts, "L to R", "R to L", "Total"):
        for count in counts:
            cells = {"From": times.shown(count.from_ms, asked.timezone), "Type": count.label}
            ways = count.left_to_right, count.right_to_left
            row(count.line, *(cells[part] for part in parts), *(f"{n:,}" for n in (*ways, sum(ways))))
