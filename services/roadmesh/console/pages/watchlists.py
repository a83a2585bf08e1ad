"""The watchlists, and the entries of one."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import urlencode

from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.visit import Visit
from roadmesh.console.watching import list_forms as forms
from roadmesh.console.watching import objects
from roadmesh.console.watching.fields import may_manage, told
from roadmesh.console.watching.list_upload import Upload
from roadmesh.console.widgets import badge, figures, link, paged, row, table, tag, typed
from roadmesh.domain.plurals import counted
from roadmesh.v1 import watchlists_pb2 as pb

MOST_ENTRIES = 1000


@frame.page("/watchlists", "Watchlists", "playlist_add_check", order=64, group="Watch", service="watch")
def build(visit: Visit) -> None:
    async def load() -> None:
        found = await visit.call(visit.services.watchlists.ListWatchlists, pb.ListWatchlistsRequest())
        if not found.watchlists:
            outcome.say(
                "playlist_add", "No watchlists", "Upload a CSV file of plates, or add a list and type them."
            )
            return
        with tag("ul", classes="list things", aria_label="Watchlists"):
            for one in found.watchlists:
                with tag("li"):
                    with tag("div", classes="line"):
                        with tag("h2"):
                            link(one.name, _address(one))
                        badge(counted(one.entries, "entry", "entries"))
                    tag("small", " · ".join(f"{name}: {value}" for name, value in _facts(one, visit)))

    def imported(result: pb.ImportWatchlistResponse) -> None:
        _report(news, result)
        outcome.load(load)

    def made(watchlist: pb.Watchlist) -> None:
        ui.navigate.to(_address(watchlist))

    with tag("div", classes="card stack"):
        with tag("div", classes="heading"):
            tag(
                "p",
                "A listed plate raises a hit, which stays unconfirmed until a person checks it.",
                "soft grow",
            )
            ui.button("Add a list", on_click=lambda: forms.settings(visit, None, made)).props("flat")
            ui.button("Upload a CSV", icon="upload", on_click=lambda: Upload(visit, "", imported))
        news, outcome = tag("div"), Outcome()
    outcome.load(load)


@frame.page("/watchlists/entries", "Watchlist", "playlist_add_check", order=64, listed=False, service="watch")
async def build_entries(visit: Visit) -> None:
    if found := await forms.find(visit, visit.request.query_params.get("name", "")):
        _Entries(visit, found)
        return
    with state("search_off", "No such watchlist", "It has been deleted, or is not shared with you."):
        link("All watchlists", "/watchlists")


class _Entries:
    def __init__(self, visit: Visit, watchlist: pb.Watchlist) -> None:
        self._visit, self._watchlist = visit, watchlist
        with tag("div", classes="card stack"):
            self._head, self._news = tag("div", classes="stack"), tag("div")
            with tag("form", classes="fields", role="search") as form:
                self._plate = ui.input("Find a plate", placeholder="AB?2*").props(
                    "input-class=upper autocomplete=off"
                )
                ui.button("Find").props("outline type=submit")
            self._outcome = Outcome()
        form.on("submit.prevent", lambda: self._outcome.load(self._load), args=[])
        self._show(watchlist)

    def _show(self, watchlist: pb.Watchlist) -> None:
        self._watchlist = watchlist
        visit, name = self._visit, watchlist.name
        with self._head.clear():
            with tag("div", classes="heading"):
                tag("h2", name, "grow")
                link("Its alerts", f"/alerts?{urlencode({'name': name})}", "action")
                if may_manage(visit, watchlist.audience):
                    leave = partial(ui.navigate.to, "/watchlists")
                    ui.button(
                        "Settings", on_click=lambda: forms.settings(visit, watchlist, self._show)
                    ).props("flat dense")
                    ui.button(
                        "Delete", color="negative", on_click=lambda: forms.delete(visit, watchlist, leave)
                    ).props("flat dense")
                    ui.button("Upload a CSV", on_click=lambda: Upload(visit, name, self._imported)).props(
                        "outline"
                    )
                    ui.button(
                        "Add a plate", icon="add", on_click=lambda: forms.add_entry(visit, name, self._show)
                    )
            figures(("Entries", f"{watchlist.entries:,}"), *_facts(watchlist, visit))
        self._outcome.load(self._load)

    def _imported(self, result: pb.ImportWatchlistResponse) -> None:
        _report(self._news, result)
        self._show(result.watchlist)

    async def _load(self) -> None:
        plate = typed(self._plate)
        request = pb.ListEntriesRequest(watchlist=self._watchlist.name, plate=plate, limit=MOST_ENTRIES + 1)
        messages = await self._visit.collect(self._visit.services.watchlists.ListEntries, request)
        entries = [entry for message in messages for entry in message.entries]
        if not entries and plate:
            self._outcome.say(
                "search_off", "No such plate in this list", "? is one character, and * any number."
            )
        elif not entries:
            self._outcome.say(
                "playlist_add", "No entries", "Its owner can add a plate, or upload a CSV file."
            )
        else:
            if len(entries) > MOST_ENTRIES:
                tag("p", f"These are the first {MOST_ENTRIES:,}. Find any other by its plate.", "note")
            paged(entries[:MOST_ENTRIES], self._rows)

    def _rows(self, entries: Sequence[pb.WatchlistEntry]) -> None:
        visit, watchlist = self._visit, self._watchlist
        with table("Entries", "Plate", "Reason", "Owner", "Expires", "").classes("entries"):
            for entry in entries:
                with row():
                    with tag("td"):
                        objects.plate(entry.plate, visit.zone)
                    tag("td", entry.reason)
                    tag("td", entry.owner, data_name="Owner")
                    tag("td", times.shown_end(entry.expires_ms, visit.zone), data_name="Expires")
                    with tag("td"):
                        if may_manage(visit, watchlist.audience):
                            remove = partial(
                                forms.remove_plate, visit, watchlist.name, entry.plate, self._show
                            )
                            ui.button("Remove", color="negative", on_click=remove).props("flat dense")


def _address(watchlist: pb.Watchlist) -> str:
    return f"/watchlists/entries?{urlencode({'name': watchlist.name})}"


def _facts(watchlist: pb.Watchlist, visit: Visit) -> list[tuple[str, str]]:
    return [
        ("Alerts on", forms.ALERTS.get(watchlist.alerts, "Unknown")),
        *[("Alerts go to", told(watchlist.audience))] * (not visit.caller.open),
        ("Changed", times.shown(watchlist.changed_ms, visit.zone)),
    ]


def _report(place: ui.element, result: pb.ImportWatchlistResponse) -> None:
    tone = "warn" if result.rejected or result.expired else "good"
    with place.clear(), tag("div", classes=f"note {tone}", role="status", aria_label="Import"):
        tag("b", f"{counted(result.imported, 'row')} imported into {result.watchlist.name}. ")
        if result.expired:
            tag("span", f"{counted(result.expired, 'row')} had expired already. ")
        if result.rejected:
            first = f" The first {len(result.rejections)}:" * (result.rejected > len(result.rejections))
            tag("span", f"{counted(result.rejected, 'row')} rejected.{first}")
            with tag("ul", classes="rejections", tabindex="0"):
                for rejection in result.rejections:
                    tag("li", rejection)
