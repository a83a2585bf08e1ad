"""The field that chooses and sends files."""

from nicegui import ui


class Chooser(ui.element, component="chooser.js"):
    """It raises `chosen`, is told to `send` with a ticket, and then raises `received` or `failed`."""

    def __init__(self, label: str, single: bool = False) -> None:
        super().__init__()
        self.props.update(label=label, single=single)
