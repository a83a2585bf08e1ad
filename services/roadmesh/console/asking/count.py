"""A count, its splits, and its chart over time."""

from collections.abc import Sequence

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.asking.cards import legend
from roadmesh.console.asking.coverage import share, span
from roadmesh.console.asking.desk import Desk
from roadmesh.console.outcome import state
from roadmesh.console.widgets import figures, paged, row, table, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1.query_pb2 import CountResponse

_MOST_TYPES = 12
_WATCHED_THROUGHOUT = 0.95
_HATCH = {"color": "#a3adb8", "dashArrayX": [1, 0], "dashArrayY": [1, 5], "rotation": -0.79}


def show_count(desk: Desk, count: CountResponse) -> None:
    desk.heading("No data" if count.no_data else counted(count.vehicles, "vehicle"))
    tag("small", span(desk.terms.period, desk.terms.zone))
    desk.covered(count.coverage)
    desk.show([])
    if count.no_data:
        state(
            "visibility_off", "Nothing was watching", "This is not a count of 0. Try another area or period."
        )
        return
    figures(("With a plate", f"{count.identified:,}"), ("With none read", f"{count.unidentified:,}"))
    split = count.split
    types = sorted(split.labels.items(), key=lambda pair: (-pair[1], pair[0]))
    motion = [("moving", split.moving), ("parked", split.parked), ("unknown", split.motion_unknown)]
    if count.vehicles:
        _split(
            f"By type, the {_MOST_TYPES} commonest" if types[_MOST_TYPES:] else "By type",
            types,
            count.vehicles,
        )
        _split("By motion", motion if split.motion_unknown else motion[:2], count.vehicles)
        _split(
            "By camera",
            [
                ("fixed, or imported" if split.motion_unknown else "fixed", split.fixed),
                ("mobile", split.mobile),
            ],
            count.vehicles,
        )
        tag(
            "small", "A vehicle counts once in the total, and once in each row and step in which it was seen."
        )
    if count.steps:
        with desk.beside, tag("div", classes="card chart"):
            _chart(count.steps, desk.terms.zone)
        with tag("details"):
            tag("summary", "The chart as a table")
            paged(count.steps, lambda steps: _table(steps, desk.terms.zone))


def _split(title: str, counts: Sequence[tuple[str, int]], total: int) -> None:
    with tag("div", classes="shares", role="group", aria_label=title):
        tag("h3", title)
        for name, vehicles in counts[:_MOST_TYPES]:
            tag("span", name)
            tag("i").style(f"width: {vehicles / total:.1%}")
            tag("b", f"{vehicles:,}")


def _chart(steps: Sequence[CountResponse.Step], zone: str) -> None:
    with tag("div", classes="heading"):
        tag("h3", f"Vehicles over time, {zone}")
        legend("", ("counted", "counted"), ("partly", "partly watched"), ("no-data", "no data"))
    counts = [
        None
        if step.no_data
        else step.vehicles
        if step.watched >= _WATCHED_THROUGHOUT
        else {"value": step.vehicles, "itemStyle": {"color": "#8fb1de"}}
        for step in steps
    ]
    bars = {"type": "bar", "barGap": "-100%", "barCategoryGap": "8%"}
    options = {
        "animation": False,
        "grid": {"left": 4, "right": 12, "top": 10, "bottom": 2, "containLabel": True},
        "tooltip": {"trigger": "axis", "renderMode": "richText", "confine": True},
        "xAxis": {
            "type": "category",
            "data": [times.shown(step.from_ms, zone) for step in steps],
            "axisLabel": {
                "hideOverlap": True,
                "lineHeight": 14,
                ":formatter": "(t) => `${t.slice(11, 16)}\\n${t.slice(5, 10)}`",
            },
        },
        "yAxis": [{"minInterval": 1}, {"max": 1, "show": False}],
        "series": [
            bars
            | {
                "name": "No data",
                "data": [1 if step.no_data else None for step in steps],
                "yAxisIndex": 1,
                "itemStyle": {"color": "transparent", "decal": _HATCH},
                "tooltip": {"show": False},
                "silent": True,
            },
            bars
            | {
                "name": "Vehicles",
                "data": counts,
                "color": "#1d4f91",
                "barMinHeight": 2,
                "tooltip": {
                    ":valueFormatter": "(n) => (Number.isFinite(n) ? n.toLocaleString('en') : 'no data')"
                },
            },
        ],
    }
    ui.echart(options).props('role=img aria-label="Vehicles over time"')


def _table(steps: Sequence[CountResponse.Step], zone: str) -> None:
    with table("Vehicles over time", "From", "Vehicles", "Watched"):
        for step in steps:
            row(
                times.shown(step.from_ms, zone),
                "no data" if step.no_data else f"{step.vehicles:,}",
                share(step.watched),
            )
