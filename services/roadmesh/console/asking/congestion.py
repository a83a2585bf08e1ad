"""The grid of volume, and beside it the grid of delay."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from roadmesh.console import times
from roadmesh.console.asking.cards import legend
from roadmesh.console.asking.coverage import explain, share, span
from roadmesh.console.asking.desk import Desk, edges
from roadmesh.console.atlas import Atlas, Box
from roadmesh.console.outcome import state
from roadmesh.console.widgets import figures, paged, row, table, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1.query_pb2 import CongestionResponse

Cell = CongestionResponse.Cell

_LEVELS = (0.5, 1, 1.5, 2.5)
_LEVEL_KEYS = ("▼ up to 0.5", "▼ 0.5 to 1", "▲ 1 to 1.5", "▲ 1.5 to 2.5", "▲ over 2.5")
_DELAYS = (1.25, 2, 4)
_DELAY_KEYS = ("up to 1.25", "1.25 to 2", "2 to 4", "over 4")


def show_congestion(desk: Desk, messages: Sequence[CongestionResponse]) -> None:
    cells = [cell for message in messages for cell in message.cells]
    watched = sorted((cell for cell in cells if not cell.no_data), key=lambda cell: -cell.vehicles)
    occupied = [cell.vehicles for cell in cells if cell.vehicles]
    desk.heading("Congestion")
    tag("small", span(desk.terms.period, desk.terms.zone))
    explain(messages[0].coverage, desk.terms)
    volume = [_volume(cell) for cell in cells]
    desk.show(volume)
    with desk.atlas:
        keys = [(f"level{i}", meaning) for i, meaning in enumerate(_LEVEL_KEYS)]
        legend("Volume, times the mean", ("empty", "no vehicles"), *keys, ("no-data", "no data"))
    if not watched:
        state("visibility_off", "Nothing was watching", "Every cell is no data. Try another area or period.")
        return
    figures(
        ("Mean of occupied cells", f"{sum(occupied) / len(occupied):,.1f}" if occupied else "none"),
        ("Busiest", f"{watched[0].vehicles:,}"),
        ("No data", counted(len(cells) - len(watched), "cell")),
    )
    if any(cell.HasField("delay") for cell in cells):
        tag("small", "Gridlock passes few vehicles, so read delay beside volume.")
        with desk.beside.classes("twin"), Atlas(desk.visit, "Map of delay") as atlas:
            atlas.show("answer", map(_delay, cells, volume), fit=True)
            keys = [(f"delay{i}", meaning) for i, meaning in enumerate(_DELAY_KEYS)]
            legend("Delay, times free flow", *keys, ("no-data", "not timed"))
    else:
        why = "No delay can be shown: no fixed camera timed enough vehicles. Low volume may be gridlock."
        tag("p", why, "note")
    paged(watched, _table, 10)
    tag("small", "Row 0 is the southern, and column 0 the western.")


def _volume(cell: Cell) -> Box:
    box = Box(edges=edges(cell.area), title=f"Row {cell.row}, column {cell.col}")
    if cell.no_data:
        return replace(box, kind="cell no-data", lines=["No data: nothing was watching."])
    lines = [
        f"{counted(cell.vehicles, 'vehicle')}, {cell.level:.2f} times the mean",
        f"Watched: {share(cell.watched)}",
    ]
    if cell.HasField("delay"):
        lines.append(f"In view for {times.duration(cell.in_view_s)}, {cell.delay:.1f} times free flow")
    if not cell.vehicles:
        return replace(box, kind="cell empty", label="0", lines=lines)
    sign = "▲" if cell.level > 1 else "▼" if cell.level < 1 else ""
    kind = f"cell level{bisect_left(_LEVELS, cell.level)}"
    return replace(box, kind=kind, label=f"{sign}{cell.vehicles:,}", lines=lines)


def _delay(cell: Cell, volume: Box) -> Box:
    if not cell.HasField("delay"):
        return replace(volume, kind="cell no-data", label="")
    return replace(volume, kind=f"cell delay{bisect_left(_DELAYS, cell.delay)}", label=f"×{cell.delay:.1f}")


def _table(cells: Sequence[Cell]) -> None:
    with table("Cells, the busiest first", "Row, column", "Vehicles", "Level", "Delay", "Watched"):
        for cell in cells:
            delay = f"×{cell.delay:.1f}" if cell.HasField("delay") else "not timed"
            row(
                f"{cell.row}, {cell.col}",
                f"{cell.vehicles:,}",
                f"{cell.level:.2f}",
                delay,
                share(cell.watched),
            )
