"""WatchService."""

import secrets
from collections.abc import Iterator, Sequence

from grpc import ServicerContext

from roadmesh.access.accounts import AccountBook
from roadmesh.access.audience import hide_other_users, is_for, is_managed_by
from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.sharing import check_known
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.rpc.messages import from_period
from roadmesh.rpc.turns import Turns
from roadmesh.store.cancel import abandoned
from roadmesh.store.search import Search
from roadmesh.v1 import watch_pb2 as pb
from roadmesh.v1.alerts_pb2 import Audience
from roadmesh.v1.watch_pb2_grpc import WatchServiceServicer
from roadmesh.watch.engine.explain import explain
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language.tree import Query
from roadmesh.watch.standing import admission
from roadmesh.watch.standing.texts import lists_in, parsed, plates_in
from roadmesh.watch.standing.trying import LiveTries, Tails
from roadmesh.watch.standing.watcher import Watcher

MAX_EXPLAINED = 100
TRIES_AT_ONCE = 2
"""Of history."""


class WatchService(WatchServiceServicer):
    def __init__(self, watcher: Watcher, tails: Tails | None = None) -> None:
        """`tails` reads live video. By default that is in the embedded log."""
        self._watcher, self._book = watcher, watcher.book
        self._gate, self._accounts = Gate(watcher.store, watcher.config), AccountBook(watcher.store)
        self._live = LiveTries(watcher, self._gate, tails)
        self._turns = Turns(TRIES_AT_ONCE)

    def AddQuery(self, request: pb.AddQueryRequest, context: ServicerContext) -> pb.AddQueryResponse:
        asked, who = request.query, caller.get()
        admission.check_fields(asked)
        query = self._usable(asked.text)
        check_known(self._accounts, users := sorted(set(asked.audience.users) - {who.name}))
        new = pb.StandingQuery(
            name=asked.name.strip(),
            text=asked.text,
            audience=Audience(owner=who.name, users=users, everyone=asked.audience.everyone),
            expires_ms=asked.expires_ms if asked.HasField("expires_ms") else None,
            id=secrets.token_hex(12),
            added_ms=now_ms(),
            purpose=who.purpose,
            state=pb.StandingQuery.STATE_ACTIVE,
        )

        def put(old: pb.StandingQuery | None) -> pb.StandingQuery:
            admission.check_takes_place_of(old, request.replace)
            return new

        put(old := self._book.get(new.name))
        admission.check_room(new, [one for one in self._book.all() if one != old])
        self._gate.audit("add_query", request, plates_in(query))
        self._book.change(new.name, put)
        self._changed(old)
        return pb.AddQueryResponse(query=new)

    def ListQueries(self, request: pb.ListQueriesRequest, context: ServicerContext) -> pb.ListQueriesResponse:
        who, idle = caller.get(), self._watcher.rosters.fresh().idle
        response = pb.ListQueriesResponse(queries=(idle.get(one.id, one) for one in self._listed()))
        for one in response.queries:
            hide_other_users(one.audience, who)
        return response

    def RemoveQuery(self, request: pb.RemoveQueryRequest, context: ServicerContext) -> pb.RemoveQueryResponse:
        name, who = admission.checked_name(request.name), caller.get()

        def remove(old: pb.StandingQuery | None) -> None:
            if old is None or not is_for(old.audience, who):
                raise NotFoundError(f"there is no query named {name!r}; `roadmesh queries list` shows them")
            if not is_managed_by(old.audience, who):
                raise DeniedError(f"only the owner of the query {name!r}, or an admin, may remove it")

        remove(old := self._book.get(name))
        self._gate.audit("remove_query", request, needs_purpose=False)
        self._book.change(name, remove)
        self._changed(old)
        return pb.RemoveQueryResponse()

    def ExplainQueries(
        self, request: pb.ExplainQueriesRequest, context: ServicerContext
    ) -> pb.ExplainQueriesResponse:
        if len(request.texts) > MAX_EXPLAINED:
            raise InputError(f"at most {MAX_EXPLAINED} queries can be explained at once")
        roster = self._watcher.rosters.fresh()
        queries = {f"query {number}": parsed(text) for number, text in enumerate(request.texts, 1)} or {
            one.name: roster.running[one.id].query for one in self._listed() if one.id in roster.running
        }
        return pb.ExplainQueriesResponse(network=explain(Network(queries, roster.clock, roster.lists)))

    def TryQuery(
        self, request: pb.TryQueryRequest, context: ServicerContext
    ) -> Iterator[pb.TryQueryResponse]:
        from roadmesh.watch.history.trial import try_query

        query, watcher = self._usable(request.text), self._watcher
        camera = check_id(request.camera) if request.HasField("camera") else None
        if request.live and request.period.ListFields():
            raise InputError("a live try has no period")
        asked = Search(period=from_period(request.period), camera=camera)
        self._gate.audit("try_query", request, plates_in(query))
        if request.live:
            yield from self._live.responses(query, camera, context)
            return
        abandoned.set(lambda: not context.is_active())
        lists = watcher.rosters.fresh().lists
        responses = try_query(watcher.store, watcher.config, query, self._gate.narrow(asked), lists)
        while True:
            with self._turns.take(context):  # For each message, so that a slow reader holds no turn.
                response = next(responses, None)
            if response is None:
                return
            yield response

    def _usable(self, text: str) -> Query:
        query = parsed(text)
        for name in dict.fromkeys(listed.watchlist for listed in lists_in(query)):
            self._watcher.rosters.recent().lists.check_usable(name)
        return query

    def _listed(self) -> Sequence[pb.StandingQuery]:
        who = caller.get()
        return [one for one in self._book.all() if is_for(one.audience, who)]

    def _changed(self, old: pb.StandingQuery | None) -> None:
        self._watcher.rosters.outdate()
        if old:
            self._watcher.quotas.forget(old.id)
