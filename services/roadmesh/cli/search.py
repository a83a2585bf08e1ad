"""`roadmesh sightings`, `trajectory`, `count` and `congestion`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli.options import ConfigFile, Data, Json, ServerAddress, Timezone, blame, settings
from roadmesh.cli.output import SIGHTING_COLUMNS, Row, emit, printable, say, sighting_row
from roadmesh.config import Config
from roadmesh.domain.area import WORLD, Area, parse_area, parse_grid
from roadmesh.domain.geo import distance_m
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time, parse_time
from roadmesh.query.local import LocalQueries
from roadmesh.query.queries import GridCell
from roadmesh.store.search import ALWAYS, Period

if TYPE_CHECKING:
    from roadmesh.query.remote import RemoteQueries

_AREA = typer.Option("--area", metavar="S,W,N,E", help="South-west corner, then north-east; edges included.")
AnyArea = Annotated[str | None, _AREA]
From = Annotated[str | None, typer.Option("--from", metavar="TIME", help="ISO 8601; included.")]
To = Annotated[str | None, typer.Option("--to", metavar="TIME", help="ISO 8601; excluded.")]
Present = Annotated[
    bool, typer.Option("--present", help="Test a vehicle's whole stay, not only its arrival.")
]


def sightings(
    camera: Annotated[str | None, typer.Option(metavar="ID", help="Only this camera's.")] = None,
    area: AnyArea = None,
    start: From = None,
    end: To = None,
    present: Present = False,
    timezone: Timezone = None,
    data: Data = None,
    server: ServerAddress = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Lists sightings, oldest first."""
    config = settings(config_file, server, data=data, timezone=timezone)
    where, when = _area(area), _period(config, start, end, present)
    with open_queries(config) as queries:
        found = queries.sightings(where, when, camera)
        subject = "No sightings" if camera is None else f"No sightings from camera {camera!r}"
        emit(map(sighting_row, found), as_json, SIGHTING_COLUMNS, _nothing(subject, where, when))


def trajectory(
    plate: Annotated[str, typer.Argument(metavar="PLATE", help="Case, spaces and dashes do not matter.")],
    area: AnyArea = None,
    start: From = None,
    end: To = None,
    present: Present = False,
    timezone: Timezone = None,
    data: Data = None,
    server: ServerAddress = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Shows where a plate has been, oldest first."""
    config = settings(config_file, server, data=data, timezone=timezone)
    where, when = _area(area), _period(config, start, end, present)
    with open_queries(config) as queries:
        # It is read twice, so that a long trajectory is never held in memory.
        if not as_json and (summary := trajectory_summary(queries.trajectory(plate, where, when))):
            print(printable(summary))
        found = queries.trajectory(plate, where, when)
        nothing = _nothing(f"No sightings of {plate}", where, when)
        emit(map(sighting_row, found), as_json, SIGHTING_COLUMNS, nothing)


def count(
    area: AnyArea = None,
    start: From = None,
    end: To = None,
    present: Present = False,
    timezone: Timezone = None,
    data: Data = None,
    server: ServerAddress = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Counts distinct vehicles."""
    config = settings(config_file, server, data=data, timezone=timezone)
    where, when = _area(area), _period(config, start, end, present)
    with open_queries(config) as queries:
        found = queries.count(where, when)
    row = {"vehicles": found.vehicles, "identified": found.identified, "unidentified": found.unidentified}
    emit([row], as_json, list(row))
    if not found.vehicles and not as_json:
        say(_nothing("No vehicles", where, when))


def congestion(
    area: Annotated[str, _AREA],
    grid: Annotated[str, typer.Option(metavar="ROWSxCOLS", help="Row 0 is southern, column 0 western.")],
    start: From = None,
    end: To = None,
    present: Present = False,
    timezone: Timezone = None,
    data: Data = None,
    server: ServerAddress = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Counts distinct vehicles in each cell of a grid. Level 1 is the mean of the cells that have any."""
    config = settings(config_file, server, data=data, timezone=timezone)
    where, when = _area(area), _period(config, start, end, present)
    with blame("--grid"):
        layout = parse_grid(grid, where)

    def rows(cells: Iterable[GridCell]) -> Iterator[Row]:
        empty = True
        for cell in cells:
            empty = empty and not cell.vehicles
            edges = cell.area
            yield {
                **{"row": cell.row, "col": cell.col, "vehicles": cell.vehicles},
                "level": cell.level if as_json else f"{cell.level:.2f}",
                **{"south": edges.south, "west": edges.west, "north": edges.north, "east": edges.east},
            }
        if empty and not as_json:
            say(_nothing("No vehicles", where, when))

    with open_queries(config) as queries:
        columns = ("row", "col", "vehicles", "level", "south", "west", "north", "east")
        emit(rows(queries.congestion(layout, when)), as_json, columns)


def trajectory_summary(found: Iterable[Sighting]) -> str | None:
    """One line about a plate's sightings, which come oldest first. None if there are none."""
    remaining = iter(found)
    first = last = next(remaining, None)
    if first is None or last is None:
        return None
    total, length_m, end_ms, cameras = 1, 0.0, first.last_seen_ms, {first.camera}
    for sighting in remaining:
        total += 1
        length_m += distance_m(last.lat, last.lon, sighting.lat, sighting.lon)
        end_ms = max(end_ms, sighting.last_seen_ms)
        cameras.add(sighting.camera)
        last = sighting
    cameras.discard(None)
    seen_by = f" by {_counted(len(cameras), 'camera')}" if cameras else ""
    length = f", {length_m / 1000:,.2f} km in straight lines" if length_m else ""
    period = f"from {format_time(first.time_ms)} to {format_time(end_ms)}"
    return f"{first.plate}: {_counted(total, 'sighting')}{seen_by}, {period}{length}"


@contextmanager
def open_queries(config: Config) -> Iterator["LocalQueries | RemoteQueries"]:
    if config.server:
        from roadmesh.query.remote import RemoteQueries

        with RemoteQueries(config.server) as remote:
            yield remote
        return
    from roadmesh.store import open_store
    from roadmesh.store.sqlite import SqliteStore

    with open_store(config, create=False) as store:
        if isinstance(store, SqliteStore) and not store.exists:
            say(f"{config.data} holds no store yet. Run `roadmesh process` or `import`, or check --data.")
        yield LocalQueries(store)


def _area(text: str | None) -> Area:
    with blame("--area"):
        return WORLD if text is None else parse_area(text)


def _period(config: Config, start: str | None, end: str | None, present: bool) -> Period:
    with blame("--from"):
        from_ms = ALWAYS.from_ms if start is None else parse_time(start, config.zone)
    with blame("--to"):
        to_ms = ALWAYS.to_ms if end is None else parse_time(end, config.zone)
    with blame(f"--from {start} --to {end}"):
        return Period(from_ms, to_ms, present)


def _nothing(subject: str, area: Area, period: Period) -> str:
    """Says that nothing was found, and what to try."""
    advice = []
    if area != WORLD:
        advice.append("Try a wider --area, and check that latitudes come first.")
    if (period.from_ms, period.to_ms) != (ALWAYS.from_ms, ALWAYS.to_ms):
        earlier = "" if period.present else ", or --present for vehicles that arrived before it"
        advice.append(f"Try a longer period{earlier}.")
    return " ".join(
        [f"{subject}.", *(advice or ["`roadmesh sightings` with no filter lists all that is stored."])]
    )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
