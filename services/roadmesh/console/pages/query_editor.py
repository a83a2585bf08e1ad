"""Writing a standing query, trying it, and switching it on."""

import re
from contextlib import aclosing
from datetime import timedelta
from functools import partial

from nicegui import background_tasks, ui

from roadmesh.console import frame, times
from roadmesh.console.asking.form import Form, offer_cameras
from roadmesh.console.outcome import Outcome, Work, state
from roadmesh.console.services import QUICK_S
from roadmesh.console.visit import Visit
from roadmesh.console.watching import objects
from roadmesh.console.watching.examples import EXAMPLES
from roadmesh.console.watching.fields import AudienceFields, expiry_field, expiry_ms, may_manage
from roadmesh.console.widgets import link, paged, sentence, tag, typed
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.v1 import watch_pb2 as pb
from roadmesh.v1.alerts_pb2 import Audience

MOST_MATCHES = 1000

_PLACE = re.compile(r"line (\d+), column (\d+) of the query")
# Python counts characters, and the field counts UTF-16 units.
_POINT_AT = """{
  const field = document.querySelector(".editor textarea");
  const place = [...field.value].slice(0, %d).join("").length;
  field.focus();
  field.scrollIntoView({block: "nearest"});
  field.setSelectionRange(place, place + (field.value.slice(place).match(/^\\w+/)?.[0].length ?? 1));
  const marked = document.querySelector(".fault pre");
  const lines = marked.textContent.split("\\n");
  const share = lines.at(-1).length / Math.max(...lines.map((line) => line.length));
  marked.scrollLeft = share * marked.scrollWidth - marked.clientWidth / 2;
}"""


@frame.page("/queries/edit", "Query", "rule", order=63, listed=False, service="watch")
async def build(visit: Visit) -> None:
    if not (name := visit.request.query_params.get("name")):
        _Editor(visit, pb.StandingQuery())
        return
    queries = (await visit.call(visit.services.watch.ListQueries, pb.ListQueriesRequest(), QUICK_S)).queries
    if found := next((query for query in queries if query.name == name), None):
        _Editor(visit, found)
        return
    with state("search_off", "No such query", "It has been removed, or is not shared with you."):
        link("All queries", "/queries")


class _Editor:
    def __init__(self, visit: Visit, given: pb.StandingQuery) -> None:
        self._visit, self._watch, self._form = visit, visit.services.watch, Form(visit)
        is_mine = bool(given.name) and may_manage(visit, given.audience)
        self._given = given if is_mine else pb.StandingQuery(text=given.text)
        with tag("div", classes="split editor"):
            with tag("div", classes="card stack"):
                self._writing()
                if given.name and not is_mine:
                    tag("p", f"This is a copy of {given.audience.owner}'s query {given.name}.", "note")
                self._trying()
                self._saving()
            self._outcome = Outcome().classes("card")
        self._outcome.say("science", "Try it first", "A trial reads what is stored, and raises no alert.")
        background_tasks.create(offer_cameras(visit, self._form), name="cameras")

    def _writing(self) -> None:
        with tag("div", classes="heading"):
            tag("h2", f"Change {self._given.name}" if self._given.name else "What to watch for")
            with ui.button("Examples", icon="expand_more").props("flat dense"), ui.menu():
                for title, text in EXAMPLES.items():
                    ui.menu_item(title, partial(self._start_from, text))
        self._text = ui.textarea(
            "Query", value=self._given.text, placeholder="SELECT Object FROM Data_stream WHERE …"
        )
        self._text.classes("mono").props("outlined stack-label rows=6 spellcheck=false autofocus")
        self._fault = tag("div", classes="fault")

    def _start_from(self, text: str) -> None:
        self._text.value = text
        self._fault.clear()

    def _trying(self) -> None:
        tag("h3", "Try it on what is stored")
        with tag("form", classes="fields", aria_label="Trial") as form:
            self._form.period()
            self._form.camera()
            ui.button("Try it").props("outline type=submit")
            ui.button("Explain", on_click=lambda: self._run(self._explain, "Loading…")).props("flat")
        form.on("submit.prevent", lambda: self._run(self._try, "Reading what is stored…"), args=[])
        today = times.local(now_ms(), self._visit.zone).date()
        if not (self._form.terms["from"] or self._form.terms["to"]):
            for end, day in (("from", today - timedelta(days=1)), ("to", today)):
                self._form.set(end, times.typed(times.day_start_ms(day, self._visit.zone), self._visit.zone))

    def _saving(self) -> None:
        given, zone = self._given, self._visit.zone
        tag("hr")
        with tag("div"):
            tag("h3", "Watch from now on")
            tag("small", "It watches every camera that you may see. For one, add Object.camera = 'its id'.")
        with tag("form", classes="stack", aria_label="Switch on") as form:
            with tag("div", classes="fields"):
                self._name = ui.input("Name", value=given.name).props("required autocomplete=off")
                self._name.set_enabled(not given.name)
                ends = times.local(given.expires_ms, zone).isoformat(timespec="seconds")
                self._expiry = expiry_field("Expires, if ever", ends if given.HasField("expires_ms") else "")
            with tag("div", classes="fields"):
                self._audience = AudienceFields(self._visit, self._taken_over(given.audience))
            with tag("div", classes="line"):
                ui.button("Replace it" if given.name else "Switch it on").props("type=submit")
                link("Cancel", "/queries", "action")
        form.on("submit.prevent", lambda: self._run(self._save, "Switching it on…"), args=[])

    def _taken_over(self, audience: Audience) -> Audience:
        """A query is its last writer's, and its former owner should go on getting its alerts."""
        if audience.owner in ("", self._visit.caller.user.name):
            return audience
        note = f"Replacing {audience.owner}'s query makes it yours, so it watches all that you may see."
        tag("p", note, "note warn")
        return Audience(users=[audience.owner, *audience.users], everyone=audience.everyone)

    def _run(self, work: Work, waiting: str) -> None:
        async def checked() -> None:
            try:
                await work()
            except InputError as error:
                if not (place := _PLACE.search(str(error))):
                    raise
                self._point_at(str(error), int(place[1]), int(place[2]))

        self._fault.clear()
        self._outcome.load(checked, waiting)
        ui.run_javascript(f"getHtmlElement({self._outcome.id}).scrollIntoView({{block: 'nearest'}})")

    def _point_at(self, message: str, line: int, column: int) -> None:
        reason, _, marked = message.partition("\n")
        with self._fault.clear(), tag("div", classes="note bad", role="alert"):
            tag("p", sentence(reason))
            tag("pre", marked, "source network")
        before = self._query.split("\n")[: line - 1]
        ui.run_javascript(_POINT_AT % (sum(len(text) + 1 for text in before) + column - 1))
        self._outcome.say("edit", "Mend the query", "The fault is shown under it, and selected in it.")

    @property
    def _query(self) -> str:
        if not typed(self._text):
            raise InputError("type a query, or choose one of the examples")
        return str(self._text.value)

    async def _explain(self) -> None:
        found = await self._visit.call(
            self._watch.ExplainQueries, pb.ExplainQueriesRequest(texts=[self._query])
        )
        tag("h2", "Its network")
        tag("pre", found.network, "source network", tabindex="0")

    async def _try(self) -> None:
        terms = self._form.terms
        request = pb.TryQueryRequest(text=self._query, period=terms.period, camera=terms["camera"] or None)
        request.period.present = False
        matches: list[pb.Match] = []
        async with aclosing(self._visit.stream(self._watch.TryQuery, request)) as messages:
            async for message in messages:
                matches += message.matches
                if len(matches) > MOST_MATCHES:
                    break
        if len(matches) > MOST_MATCHES:
            tag("h2", f"Over {MOST_MATCHES:,} matches")
            tag("p", "The trial stopped there. Each would be an alert, so narrow the query.", "note warn")
        else:
            tag("h2", counted(len(matches), "match", "matches"))
            tag("p", sentence(times.shown_in(message.summary, terms.zone)), "note")
        paged(matches[:MOST_MATCHES], partial(objects.matches, zone=terms.zone))

    async def _save(self) -> None:
        self._visit.zone = self._visit.session.zone = self._form.terms.zone  # For a typed expiry.
        query = pb.StandingQuery(
            name=typed(self._name),
            text=self._query,
            audience=self._audience.value,
            expires_ms=expiry_ms(self._visit, self._expiry),
        )
        await self._visit.call(
            self._watch.AddQuery, pb.AddQueryRequest(query=query, replace=bool(self._given.name))
        )
        ui.navigate.to("/queries")
