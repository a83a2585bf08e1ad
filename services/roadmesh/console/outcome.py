"""The part of a page that shows an answer, or that one is awaited, or why there is none."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

from nicegui import background_tasks, ui

from roadmesh.access.caller import NoPurposeError
from roadmesh.console.visit import LoggedOutError, NotServedError
from roadmesh.console.widgets import icon, sentence, tag
from roadmesh.domain.errors import DeniedError, InputError, UnavailableError

Work = Callable[[], Awaitable[object]]

_TO_LOG_IN = "location = '/login?' + new URLSearchParams({next: location.pathname + location.search})"

logger = logging.getLogger(__name__)


class Outcome(ui.element):
    def __init__(self) -> None:
        super().__init__()
        self.classes("outcome")
        self._task: asyncio.Task[Any] | None = None
        self.client.on_delete(self._cancel)

    def load(self, work: Work, waiting: str = "Loading…") -> None:
        """Runs `work` in here once the page is connected, in place of any earlier work and what it drew."""
        self._cancel()
        with self.clear(), tag("div", classes="state", role="status") as spinner:
            ui.spinner(size="2em")
            tag("p", waiting)
            ui.button("Cancel", on_click=lambda: self._stopped(work, waiting)).props("flat")
        self.props["aria-busy"] = "true"
        self._task = background_tasks.create(self._run(work, waiting, spinner), name="outcome")

    def say(self, symbol: str, title: str, advice: str) -> ui.element:
        """In place of whatever it shows or awaits."""
        if self._task is not asyncio.current_task():
            self._cancel()
        self.props["aria-busy"] = "false"
        with self.clear():
            return state(symbol, title, advice)

    async def _run(self, work: Work, waiting: str, spinner: ui.element) -> None:
        await self.client.connected()
        with self:
            try:
                await work()
            except Exception as error:
                with self.say("error_outline", *explained(error)).classes("failed").props("role=alert"):
                    may_pass = isinstance(error, NoPurposeError | NotServedError)
                    if may_pass or not isinstance(error, InputError):
                        ui.button("Try again", on_click=lambda: self.load(work, waiting)).props("outline")
            if not spinner.is_deleted:
                spinner.delete()
            self.props["aria-busy"] = "false"

    def _stopped(self, work: Work, waiting: str) -> None:
        with self.say("block", "Cancelled", "Asking for less is quicker."):
            ui.button("Try again", on_click=lambda: self.load(work, waiting)).props("outline")

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()


def state(symbol: str, title: str, advice: str) -> ui.element:
    """Says that there is nothing to show, and what to do next."""
    with tag("div", classes="state", role="status") as box:
        icon(symbol)
        tag("h2", title)
        tag("p", advice)
    return box


async def attempt(work: Work, done: str = "") -> bool:
    """For a button: its result is a passing message."""
    try:
        await work()
    except Exception as error:
        ui.notify(": ".join(explained(error)), type="negative", multi_line=True, close_button=True, timeout=0)
        return False
    if done:
        ui.notify(done, type="positive")
    return True


def explained(error: Exception) -> tuple[str, str]:
    """A title and advice. A user who has been logged out is sent to log in, and then back."""
    if isinstance(error, LoggedOutError):
        ui.run_javascript(_TO_LOG_IN)
        return "You have been logged out", "Log in again."
    if isinstance(error, NoPurposeError):
        return "State your purpose", sentence(error)
    if isinstance(error, NotServedError):
        return "A service is not running", sentence(error)
    if isinstance(error, InputError):
        return "Not allowed" if isinstance(error, DeniedError) else "Check what you asked", sentence(error)
    if isinstance(error, UnavailableError):
        return "The services did not answer", sentence(error)
    # Without its message, which may quote a plate.
    logger.error(
        "%s in the console:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
    return "Something went wrong", "Try again. If it happens again, the console's log shows where."
