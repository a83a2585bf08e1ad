"""The dialog that imports a CSV file into a watchlist."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from nicegui import ui

from roadmesh.console.managing.chooser import Chooser
from roadmesh.console.managing.dialogs import ask, purpose_field
from roadmesh.console.managing.receiving import Tray
from roadmesh.console.visit import Visit
from roadmesh.console.watching.list_forms import Details
from roadmesh.console.widgets import tag, typed
from roadmesh.domain.errors import InputError
from roadmesh.v1 import watchlists_pb2 as pb

_DATE_ORDERS = {"": "As the file shows", "dmy": "Day first", "mdy": "Month first"}
_COLUMNS = ("plate", "owner", "reason", "expires")
# The service speaks of the command's options.
_FIELDS = {
    r"with --expires": "under Expires",
    r"--expires": "Expires",
    r"--reason": "Reason",
    r"give --force": "tick both boxes",
    r"with --(column \w+=HEADING|date-order dmy or mdy)": "under Headings and dates",
}
_CHUNK_BYTES = 2**20


class Upload:
    def __init__(
        self, visit: Visit, watchlist: str, done: Callable[[pb.ImportWatchlistResponse], object]
    ) -> None:
        """With no `watchlist`, it asks for one."""
        self._visit, self._done = visit, done
        self._tray: Tray | None = None
        self._file: Path | None = None
        dialog = ask()
        with dialog.form(
            f"Upload to {watchlist}" if watchlist else "Upload a watchlist", "Import", self._import
        ):
            self._chooser = Chooser("CSV file", single=True).on("chosen", self._fetch)
            self._chooser.on("received", self._received).on("failed", lambda e: self._status.set_text(e.args))
            self._status: ui.label = ui.label(
                "It needs a plate column, and may have owner, reason and expires."
            )
            self._status.classes("soft").props("role=status")
            self._name = ui.input("Watchlist", placeholder="A new name, or a list to add to", value=watchlist)
            self._name.props("required autocomplete=off")
            self._name.visible = not watchlist
            tag("h3", "For rows that give none")
            self._details = Details(visit, required=False)
            self._replace = ui.checkbox("Remove the entries that the file lacks").props("dense")
            self._force = ui.checkbox("Even if rows are rejected, or none is left").props("dense")
            self._force.bind_visibility_from(self._replace, "value")
            with tag("details"):
                tag("summary", "Headings and dates")
                with tag("div", classes="fields").style("margin-top: 8px"):
                    self._headings = {name: ui.input(f"Heading for {name}") for name in _COLUMNS}
                    self._order = ui.select(_DATE_ORDERS, label="Dates such as 03/04/2030", value="")
            purpose_field(visit)
            dialog.on("hide", self._discard)
        dialog.client.on_delete(self._discard)

    def _discard(self) -> None:
        if self._tray:
            self._tray.empty()
        self._tray = self._file = None

    def _fetch(self) -> None:
        self._discard()
        self._tray = Tray(self._visit)
        self._status.text = "Uploading…"
        self._chooser.run_method("send", self._tray.ticket)

    def _received(self) -> None:
        if self._tray and (file := next(self._tray.folder.iterdir(), None)):
            self._file, self._status.text = file, f"{file.name} is ready to import."

    async def _import(self) -> None:
        if (file := self._file) is None:
            raise InputError("choose a CSV file, and wait until it is ready")
        start = pb.ImportWatchlistRequest.Start(
            watchlist=typed(self._name),
            file_name=file.name,
            defaults=self._details.value,
            timezone=self._visit.zone,
            replace=bool(self._replace.value),
            force=bool(self._replace.value and self._force.value),
            headings={name: typed(field) for name, field in self._headings.items() if typed(field)},
            date_order=self._order.value,
            size_bytes=file.stat().st_size,
        )
        try:
            done = await self._visit.call(self._visit.services.watchlists.ImportWatchlist, _sent(start, file))
        except InputError as error:
            raise type(error)(_in_fields(str(error))) from None
        done.rejections[:] = list(map(_in_fields, done.rejections))
        self._done(done)


def _sent(start: pb.ImportWatchlistRequest.Start, path: Path) -> Iterator[pb.ImportWatchlistRequest]:
    with path.open("rb") as file:
        yield pb.ImportWatchlistRequest(start=start)
        while data := file.read(_CHUNK_BYTES):
            yield pb.ImportWatchlistRequest(data=data)


def _in_fields(message: str) -> str:
    for option, field in _FIELDS.items():
        message = re.sub(option, field, message)
    return message
