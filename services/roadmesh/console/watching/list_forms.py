"""The dialogs that make and change watchlists."""

from collections.abc import Callable

from nicegui import ui

from roadmesh.console.managing.dialogs import ask, confirm, purpose_field
from roadmesh.console.visit import Visit
from roadmesh.console.watching.fields import AudienceFields, expiry_field, expiry_ms
from roadmesh.console.widgets import tag, typed
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.v1 import watchlists_pb2 as pb

ALERTS = {
    pb.Watchlist.ALERTS_EXACT: "The exact plate",
    pb.Watchlist.ALERTS_NEAR: "Also one character off",
    pb.Watchlist.ALERTS_NONE: "Nothing: only for queries",
}

Done = Callable[[pb.Watchlist], object]


def settings(visit: Visit, given: pb.Watchlist | None, done: Done) -> None:
    """None makes a list."""

    async def work() -> None:
        if given is None and await find(visit, typed(name)):
            raise InputError("there is a watchlist of that name already")
        wanted = pb.Watchlist(name=typed(name), alerts=alerts.value, audience=audience.value)
        request = pb.SetWatchlistRequest(watchlist=wanted)
        done((await visit.call(visit.services.watchlists.SetWatchlist, request)).watchlist)

    start = given or pb.Watchlist(alerts=pb.Watchlist.ALERTS_EXACT)
    with ask().form(f"Settings of {given.name}" if given else "Add a watchlist", "Save", work):
        name = ui.input("Name", value=start.name).props("autofocus required autocomplete=off")
        name.visible = given is None
        alerts = ui.select(ALERTS, label="Alert on", value=start.alerts)
        audience = AudienceFields(visit, start.audience)


async def find(visit: Visit, name: str) -> pb.Watchlist | None:
    listed = await visit.call(visit.services.watchlists.ListWatchlists, pb.ListWatchlistsRequest())
    return next((one for one in listed.watchlists if one.name.casefold() == name.casefold()), None)


def add_entry(visit: Visit, watchlist: str, done: Done) -> None:
    async def work() -> None:
        entry = details.value
        entry.plate = typed(plate)
        request = pb.ChangeEntriesRequest(watchlist=watchlist, add=[entry])
        done((await visit.call(visit.services.watchlists.ChangeEntries, request)).watchlist)

    with ask().form(f"Add a plate to {watchlist}", "Add", work):
        plate = ui.input("Plate").props("autofocus required autocomplete=off input-class=upper")
        details = Details(visit, required=True)
        purpose_field(visit)


def remove_plate(visit: Visit, watchlist: str, plate: str, done: Done) -> None:
    async def work() -> None:
        request = pb.ChangeEntriesRequest(watchlist=watchlist, remove=[plate])
        done((await visit.call(visit.services.watchlists.ChangeEntries, request)).watchlist)

    confirm(f"Remove {plate}?", f"Every entry for this plate leaves {watchlist}.", "Remove", work)


def delete(visit: Visit, watchlist: pb.Watchlist, done: Callable[[], object]) -> None:
    async def work() -> None:
        request = pb.RemoveWatchlistRequest(name=watchlist.name, force=bool(force.value))
        await visit.call(visit.services.watchlists.RemoveWatchlist, request)
        done()

    with ask().form(f"Delete {watchlist.name}?", "Delete", work, is_grave=True):
        tag("p", f"Its {counted(watchlist.entries, 'entry', 'entries')} will be lost. Its alerts stay.")
        force = ui.checkbox("Even if that suspends queries that use it").props("dense")


class Details:
    def __init__(self, visit: Visit, required: bool) -> None:
        self._visit = visit
        self._reason = ui.input("Reason")
        self._owner = ui.input("Owner", placeholder=visit.caller.user.name)
        self._expiry = expiry_field()
        for field in (self._reason, self._expiry):
            field.props["required"] = required

    @property
    def value(self) -> pb.WatchlistEntry:
        expires_ms = expiry_ms(self._visit, self._expiry)
        return pb.WatchlistEntry(owner=typed(self._owner), reason=typed(self._reason), expires_ms=expires_ms)
