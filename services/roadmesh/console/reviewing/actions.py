"""What can be done with a sighting, wherever it is shown."""

from urllib.parse import urlencode

from roadmesh.console.playing.buttons import play
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, tag
from roadmesh.v1.query_pb2 import Sighting


def sighting_address(sighting_id: str) -> str:
    return f"/sighting?{urlencode({'id': sighting_id})}"


def candidates_address(sighting_id: str) -> str:
    return f"/candidates?{urlencode({'sighting': sighting_id})}"


def sighting_actions(visit: Visit, sighting: Sighting, with_correct: bool = True) -> None:
    with tag("div", classes="actions"):
        if with_correct:
            link("Correct", sighting_address(sighting.id), title="Its plate, colour, type or box")
        # An imported row has neither a picture nor video.
        if sighting.lineage:
            link("Candidates", candidates_address(sighting.id), title="Look-alikes on other cameras")
            with play(visit, sighting_id=sighting.id):
                tag("span", "Video")
