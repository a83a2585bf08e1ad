"""Parts of a page that follow a service by asking it again."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from nicegui import ui

from roadmesh.console.outcome import Work, explained
from roadmesh.console.widgets import tag
from roadmesh.domain.errors import InputError, UnavailableError

_T = TypeVar("_T")


class Region(ui.element):
    """Drawing again takes the reader's focus and half-made click away, so it is done only for a change."""

    def __init__(self, classes: str = "stack") -> None:
        super().__init__("div")
        self.classes(classes)
        self._key: Any = self

    def show(self, key: object, draw: Callable[[], object]) -> None:
        if key != self._key:
            self._key = key
            with self.clear():
                draw()


class Refresher:
    """What it last showed stays during an outage, under a warning."""

    def __init__(
        self, fetch: Callable[[], Awaitable[_T]], show: Callable[[_T], object], every_s: float
    ) -> None:
        self._fetch, self._show = fetch, show
        self._warning = Region(classes="fault")
        self._asked = 0
        ui.timer(every_s, self.refresh, immediate=False)

    async def refresh(self) -> None:
        self._asked = number = self._asked + 1
        try:
            found = await self._fetch()
        except (InputError, UnavailableError) as error:
            self._warning.show(str(error), partial(_warn, error))
            return
        # A slow answer must not replace the one that followed a button's change.
        if number == self._asked and not self._warning.is_deleted:
            self._warning.show("", lambda: None)
            self._show(found)


async def reload(load: Work, warning: ui.element) -> None:
    """For a page that draws as it loads. During an outage `warning` says so."""
    try:
        await load()
        warning.clear()
    except (InputError, UnavailableError) as error:
        with warning.clear():
            _warn(error)


def _warn(error: Exception) -> None:
    tag("p", f"What is shown may be out of date. {explained(error)[1]}", "note bad", role="alert")
