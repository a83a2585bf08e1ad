"""Forms and questions that open over a page."""

from collections.abc import Iterator
from contextlib import contextmanager

from nicegui import ui

from roadmesh.console.frame import MAX_PURPOSE_CHARS
from roadmesh.console.outcome import Work, explained
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import tag


class Ask(ui.dialog):
    """It stays open, with the reason, until its work succeeds."""

    @contextmanager
    def form(self, title: str, action: str, work: Work, is_grave: bool = False) -> Iterator[None]:
        async def submit() -> None:
            button.disable()
            try:
                await work()
            except Exception as error:
                with failure.clear():
                    tag("p", explained(error)[1], "note bad", role="alert").style("white-space: pre-line")
                button.enable()
            else:
                self.close()

        # Quasar lets clicks through only to a div.
        with (
            self,
            tag("div").style("width: 440px"),
            tag("form", classes="card stack", aria_label=title) as form,
        ):
            form.on("submit.prevent", submit, args=[])
            tag("h2", title).style("overflow-wrap: anywhere")
            yield
            failure = tag("div")
            with tag("div", classes="line").style("justify-content: flex-end"):
                ui.button("Cancel", on_click=self.close).props("flat")
                button = ui.button(action, color="negative" if is_grave else "primary").props("type=submit")
        self.on("hide", self.delete)
        self.open()


def ask() -> Ask:
    """Outside whatever opened it, which may be drawn again meanwhile."""
    with ui.context.client.content:
        return Ask()


def confirm(title: str, consequence: str, action: str, work: Work) -> None:
    with ask().form(title, action, work, is_grave=True):
        tag("p", consequence)


def purpose_field(visit: Visit) -> None:
    """For a dialog, which covers the page's own."""
    if visit.caller.purpose_required and not visit.purpose.strip():
        field = ui.input("Purpose, for the audit log").props(f"required maxlength={MAX_PURPOSE_CHARS}")
        field.on_value_change(lambda event: visit.purpose_field.set_value(event.value))
