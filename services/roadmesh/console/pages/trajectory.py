"""Where a plate has been."""

from roadmesh.console.atlas import Atlas
from roadmesh.console.frame import page
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import tag


@page("/trajectory", "Trajectory", "route", 10, group="Investigate")
def trajectory(visit: Visit) -> None:
    with tag("div", classes="split"):
        Outcome().classes("card").say("route", "Follow a plate", "Type a plate.")
        Atlas(visit).on_draw(print)
