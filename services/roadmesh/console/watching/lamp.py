"""What tells a control room whether its page is live, and that something has come."""

from nicegui import ui


class Lamp(ui.element, component="lamp.js"):
    """The browser overrides it while it has lost the console."""

    def show(self, tone: str, title: str, advice: str = "") -> None:
        """The tones are those of a badge."""
        self.props.update(tone=tone, heading=title, advice=advice)

    def ring(self, alerts: int) -> None:
        self.run_method("ring", alerts)
