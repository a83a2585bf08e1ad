"""`roadmesh journeys`, `companions` and `clones`."""

from typing import Annotated

import typer

from roadmesh.cli import filters
from roadmesh.cli.asking import Asking, search_command
from roadmesh.cli.filters import filter_of, plate_text
from roadmesh.v1 import query_pb2 as pb

_MOST = 2**32 - 1


@search_command
def journeys(
    asking: Asking,
    whole_trips: Annotated[
        bool,
        typer.Option(
            "--whole-trips", help="From each trip's first camera to its last: origins and destinations."
        ),
    ] = False,
    max_gap_s: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, max=_MOST, help="A longer time unseen ends a trip.")
    ] = 1800,
    camera: filters.Camera = None,
    types: filters.Types = None,
    colors: filters.Colors = None,
) -> None:
    """Gives trips and travel times between cameras, the busiest first."""
    request = pb.JourneysRequest(
        whole_trips=whole_trips, max_gap_s=max_gap_s, filter=filter_of(camera, types, colors), **asking.scope
    )
    columns = ("origin", "destination", "trips", "median_s", "fast_s", "slow_s", "distance_m")
    asking.show(request, columns, "No plate went from one named camera to another")


@search_command
def companions(
    asking: Asking,
    plate: filters.Plate,
    within_s: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, max=_MOST, help="How soon before or after it they pass.")
    ] = 60,
    min_places: Annotated[int, typer.Option(metavar="N", min=1, max=_MOST, help="At how many places.")] = 3,
) -> None:
    """Finds vehicles that travel with a plate."""
    request = pb.CompanionsRequest(
        plate=plate_text(plate), within_s=within_s, min_places=min_places, **asking.scope
    )
    asking.show(request, ("plate", "places", "of_places", "cameras"), f"No companions of {plate}")


@search_command
def clones(
    asking: Asking,
    plate: Annotated[str, typer.Argument(metavar="[PLATE]", help="Every plate by default.")] = "",
    max_speed_kmh: Annotated[float, typer.Option(metavar="KMH", min=1, help="In a straight line.")] = 200,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=_MOST, help="The most findings.")] = 100,
) -> None:
    """Finds plates seen in two places too far apart for the time between. Check the crops of each."""
    request = pb.ClonesRequest(
        plate=plate_text(plate), max_speed_kmh=max_speed_kmh, limit=limit, **asking.scope
    )
    columns = ("plate", "first_time", "first_camera", "second_camera", "distance_m", "gap_s", "speed_kmh")
    asking.show(request, (*columns, "pairs", "doubts", "first_id", "second_id"), "No cloned plates")
