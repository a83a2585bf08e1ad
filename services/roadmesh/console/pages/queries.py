"""The standing queries."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import urlencode

from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.managing.dialogs import confirm
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.watching.fields import may_manage, told
from roadmesh.console.widgets import badge, link, paged, sentence, tag
from roadmesh.domain.enums import enum_word
from roadmesh.v1 import watch_pb2 as pb

_Query = pb.StandingQuery
_TONES = {_Query.STATE_ACTIVE: "good", _Query.STATE_SUSPENDED: "bad"}


@frame.page("/queries", "Queries", "rule", order=63, group="Watch", service="watch")
def build(visit: Visit) -> None:
    watch = visit.services.watch

    async def load() -> None:
        queries = (await visit.call(watch.ListQueries, pb.ListQueriesRequest())).queries
        if not queries:
            advice = "Add one from an example. You can try it on yesterday before you switch it on."
            outcome.say("rule", "No standing queries", advice)
            return
        wanted = (find.value or "").casefold()
        if not (found := [query for query in queries if wanted in f"{query.name} {query.text}".casefold()]):
            outcome.say("search_off", "No such query", "Type a part of its name or its text.")
            return
        paged(found, show)

    def show(queries: Sequence[_Query]) -> None:
        with tag("ul", classes="list things", aria_label="Queries"):
            for query in queries:
                with tag("li"):
                    item(query)

    def item(query: _Query) -> None:
        with tag("div", classes="line"):
            tag("h2", query.name)
            badge(enum_word(_Query.State, query.state), _TONES.get(query.state, ""))
            tag("span", classes="grow")
            link("Its alerts", f"/alerts?{urlencode({'name': query.name})}", "action")
            is_mine = may_manage(visit, query.audience)
            link(
                "Change" if is_mine else "Open", f"/queries/edit?{urlencode({'name': query.name})}", "action"
            )
            if is_mine:
                ui.button("Remove", color="negative", on_click=partial(remove, query.name)).props(
                    "flat dense"
                )
        if query.detail:
            tag("p", sentence(query.detail), f"note {_TONES.get(query.state, '')}")
        tag("pre", query.text, "source")
        tag("small", " · ".join(_facts(query, visit)))

    def remove(name: str) -> None:
        async def work() -> None:
            await visit.call(watch.RemoveQuery, pb.RemoveQueryRequest(name=name))
            outcome.load(load)

        confirm(f"Remove {name}?", "It stops watching. Its alerts stay.", "Remove", work)

    async def explain() -> None:
        network = (await visit.call(watch.ExplainQueries, pb.ExplainQueriesRequest())).network
        tag("pre", network, "source network", tabindex="0")
        ui.button("Back to the queries", on_click=lambda: outcome.load(load)).props("outline")

    with tag("div", classes="card stack"):
        with tag("div", classes="fields"):
            find: ui.input = ui.input("Find a query", on_change=lambda: outcome.load(load)).props(
                "debounce=300"
            )
            ui.button("Explain all", on_click=lambda: outcome.load(explain)).props("flat")
            ui.button("Add a query", icon="add").props("href=/queries/edit")
        outcome: Outcome = Outcome()
    outcome.load(load)


def _facts(query: _Query, visit: Visit) -> list[str]:
    facts = [f"Added {times.shown(query.added_ms, visit.zone)}"]
    if not visit.caller.open:
        facts.append(f"Alerts: {told(query.audience)}")
    if query.HasField("expires_ms"):
        facts.append(f"Expires {times.shown_end(query.expires_ms, visit.zone)}")
    if query.purpose:
        facts.append(f"Purpose: {query.purpose}")
    return facts
