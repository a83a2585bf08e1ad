"""What other pages put beside a sighting, an alert or a plate."""

from urllib.parse import urlencode

from nicegui import ui

from roadmesh.console.asking.files import export_link
from roadmesh.console.playing import files
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import icon, tag


class Player(ui.element, component="player.js"):
    pass


def play(visit: Visit, sighting_id: str = "", alert_id: str = "") -> ui.element:
    """Nothing is asked for, or audited, until it is pressed."""

    def show() -> None:
        asked = {"alert": alert_id} if alert_id else {"sighting": sighting_id}
        addresses = {"play": files.PLAY, "clip": files.CLIP, "case": files.CASE}
        # Outside whatever opened it, which may be drawn again meanwhile.
        with ui.context.client.content, ui.dialog() as dialog:
            player = Player()
            player.props.update(
                asked=asked | {"purpose": visit.purpose.strip()},
                addresses=addresses,
                subject="alert" if alert_id else "sighting",
            )
            player.on("close", dialog.close)
        dialog.on("hide", dialog.delete)
        dialog.open()

    button = tag("button", classes="play", aria_label="Play the video", title="Play the video")
    with button.on("click", show, args=[]):
        icon("play_circle")
    return button


def case_link(visit: Visit, plate: str, from_ms: int | None = None, to_ms: int | None = None) -> ui.element:
    asked = {"plate": plate, "from_ms": from_ms, "to_ms": to_ms, "purpose": visit.purpose.strip()}
    address = f"{files.CASE}?{urlencode({name: value for name, value in asked.items() if value is not None})}"
    with tag("span", classes="line") as holder:
        export_link("Case", address)
    return holder
