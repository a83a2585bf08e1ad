"""How many vehicles were in an area, and where it was congested."""

import math
import re

from roadmesh.console import times
from roadmesh.console.asking.congestion import show_congestion
from roadmesh.console.asking.count import show_count
from roadmesh.console.asking.desk import Desk
from roadmesh.console.asking.form import Form
from roadmesh.console.asking.terms import Terms
from roadmesh.domain.errors import InputError
from roadmesh.v1 import query_pb2 as pb

MOST_CELLS = 2500
MOST_STEPS = 2000

_GRID = "8x8"
_AUTOMATIC_STEPS = 100
_MINUTE_MS = 60_000
_STEPS = {
    "1m": ("Minute", 1),
    "5m": ("5 minutes", 5),
    "15m": ("15 minutes", 15),
    "30m": ("30 minutes", 30),
    "1h": ("Hour", 60),
    "1d": ("Day", 1440),
    "1w": ("Week", 10_080),
}


class Area(Desk, title="Area", order=30):
    path, icon = "/area", "grid_on"
    invitation = (
        "Count an area, or see its congestion",
        "Draw a rectangle or a polygon on the map, or type an area, and pick a period.",
    )
    searches_when_drawn = True

    def fields(self, form: Form) -> None:
        view = form.choice("view", "Show", {"": "Count over time", "congestion": "Congestion grid"})
        steps = {"": "Automatic"} | {step: name for step, (name, _) in _STEPS.items()}
        form.choice("step", "Step", steps).bind_visibility_from(view, "value", value="")
        form.text("grid", "Rows x columns", _GRID).bind_visibility_from(view, "value", value="congestion")
        form.vehicle()
        form.scope()

    async def complete(self) -> None:
        """A chart needs both ends of the period and a grid needs an area, so they default to all the data."""
        terms = self.form.terms
        missing = [name for name in (("area",) if terms["view"] else ()) + ("from", "to") if not terms[name]]
        if not missing:
            return
        extent = await self.visit.call(self.query.GetExtent, pb.GetExtentRequest())
        if not extent.HasField("period"):
            return
        asked, known, box = terms.period, extent.period, extent.area
        from_ms = min(known.from_ms, asked.to_ms - 1) if terms["to"] else known.from_ms
        to_ms = max(known.to_ms, asked.from_ms + 1) if terms["from"] else known.to_ms
        values = {
            "from": times.typed(from_ms // _MINUTE_MS * _MINUTE_MS, terms.zone),
            "to": times.typed(math.ceil(to_ms / _MINUTE_MS) * _MINUTE_MS, terms.zone),
            "area": ",".join(f"{edge:.4f}" for edge in _around(box)),
        }
        for name in missing:
            self.form.set(name, values[name])

    @staticmethod
    def question(terms: Terms) -> pb.ExportRequest:
        area, period, only = terms.area, terms.period, terms.filter
        if not terms["view"]:
            step = _step(terms["step"], period)
            return pb.ExportRequest(
                count=pb.CountRequest(
                    area=area, period=period, filter=only, split=True, step=step, timezone=terms.zone
                )
            )
        if area is None:
            raise InputError("a grid needs an area; draw one on the map, or type one")
        size = re.fullmatch(r"(\d{1,9})\s*[xX×]\s*(\d{1,9})", terms["grid"] or _GRID)
        if not (size and 0 < (rows := int(size[1])) * (cols := int(size[2])) <= MOST_CELLS):
            raise InputError(
                f"a grid is rows x columns, such as {_GRID}, and here has up to {MOST_CELLS:,} cells. "
                "For more, use `roadmesh congestion`"
            )
        return pb.ExportRequest(
            congestion=pb.CongestionRequest(
                area=area, period=period, filter=only, rows=rows, cols=cols, delay=True
            )
        )

    async def answer(self, question: pb.ExportRequest) -> None:
        if question.HasField("count"):
            show_count(self, await self.visit.call(self.query.Count, question.count))
        else:
            show_congestion(self, await self.visit.collect(self.query.Congestion, question.congestion))


def _step(chosen: str, period: pb.Period) -> str:
    if not (period.HasField("from_ms") and period.HasField("to_ms")):
        return ""
    counts = {step: (period.to_ms - period.from_ms) / _MINUTE_MS / n for step, (_, n) in _STEPS.items()}
    if not chosen:
        fitting = (step for step, count in counts.items() if count <= _AUTOMATIC_STEPS)
        return next(fitting, "1w" if counts["1w"] <= MOST_STEPS else "")
    if counts.get(chosen, 0) > MOST_STEPS:
        raise InputError(f"a chart has up to {MOST_STEPS:,} steps; choose a longer step or a shorter period")
    return chosen


def _around(area: pb.Area) -> tuple[float, float, float, float]:
    """With a margin, so that one camera or one street has room for a grid."""
    width = area.east - area.west + 360 * (area.west > area.east)
    margin = max(0.001, 0.02 * max(width, area.north - area.south))
    west, east = ((lon + 180) % 360 - 180 for lon in (area.west - margin, area.east + margin))
    if width + 2 * margin >= 360:
        west, east = -180, 180
    return max(area.south - margin, -90), west, min(area.north + margin, 90), east
