"""WatchlistService."""

import threading
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from grpc import ServicerContext

from roadmesh.access.accounts import AccountBook
from roadmesh.access.audience import hide_other_users, is_for
from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.access.sharing import MAX_GRANTEES, check_known
from roadmesh.config import Config
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError, UnavailableError
from roadmesh.domain.patterns import parse_pattern
from roadmesh.domain.times import now_ms
from roadmesh.rpc.messages import pages
from roadmesh.store import Store
from roadmesh.store.standing import QueryBook
from roadmesh.store.watchlists.heads import Heads
from roadmesh.store.watchlists.pages import Entry
from roadmesh.v1 import watchlists_pb2 as pb
from roadmesh.v1.watchlists_pb2_grpc import WatchlistServiceServicer
from roadmesh.watch.lists import rights
from roadmesh.watch.lists.editing import Editor
from roadmesh.watch.lists.entries import checked_entry, listed_key, to_message
from roadmesh.watch.lists.importing import import_file

MAX_CHANGES = 500
MAX_IMPORTS = 4


class WatchlistService(WatchlistServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._gate, self._book = Gate(store, config), AccountBook(store)
        self._heads, self._editor = Heads(store.shelves), Editor(store)
        self._importing = threading.Semaphore(MAX_IMPORTS)

    def SetWatchlist(
        self, request: pb.SetWatchlistRequest, context: ServicerContext
    ) -> pb.SetWatchlistResponse:
        asked, who = request.watchlist, caller.get()
        rights.check_may_write(asked.name, head := self._heads.get(asked.name))
        if asked.alerts not in pb.Watchlist.Alerts.values():
            raise InputError("a list's alerts are exact, near or none")
        if asked.audience.owner not in ("", who.name) and not who.is_admin:
            raise DeniedError("only an admin may give a watchlist to another")
        if len(asked.audience.users) > MAX_GRANTEES:
            raise InputError(f"a watchlist may be shared with {MAX_GRANTEES} users")
        known = {"", who.name, head.watchlist.audience.owner, *head.watchlist.audience.users}
        check_known(self._book, sorted({asked.audience.owner, *asked.audience.users} - known))
        self._gate.audit("set_watchlist", request, needs_purpose=False)
        return pb.SetWatchlistResponse(watchlist=self._editor.set(asked))

    def ImportWatchlist(
        self, request_iterator: Iterator[pb.ImportWatchlistRequest], context: ServicerContext
    ) -> pb.ImportWatchlistResponse:
        start = (first := next(request_iterator, pb.ImportWatchlistRequest())).start
        rights.check_may_write(start.watchlist, self._heads.get(start.watchlist))
        self._check_reads_plates()
        check_name(start.file_name, "a file's name")

        def received(sha256: str) -> None:
            terms = {"watchlist": start.watchlist, "file": start.file_name, "replace": start.replace}
            self._gate.audit("import_watchlist", terms | {"sha256": sha256})

        if not self._importing.acquire(blocking=False):
            raise UnavailableError(f"{MAX_IMPORTS} watchlists are being imported; try again shortly")
        try:
            parts = (request.data for request in chain([first], request_iterator))
            return import_file(self._editor, self._config, start, parts, received)
        finally:
            self._importing.release()

    def ChangeEntries(
        self, request: pb.ChangeEntriesRequest, context: ServicerContext
    ) -> pb.ChangeEntriesResponse:
        name = request.watchlist
        if not 0 < len(request.add) + len(request.remove) <= MAX_CHANGES:
            raise InputError(f"give 1 to {MAX_CHANGES} plates; import a file for more")
        (rights.check_manages if request.remove else rights.check_may_write)(name, self._heads.get(name))
        if request.add:
            self._check_reads_plates()
        added, removed = list(map(_entry, request.add)), {listed_key(one): one for one in request.remove}
        plates = [*(entry.plate for entry in added), *request.remove]
        self._gate.audit("change_watchlist", request, plates, needs_purpose=bool(added))
        present = {entry.key for entry in self._heads.entries(name, removed.keys())}
        if missing := [plate for key, plate in removed.items() if key not in present]:
            raise NotFoundError(f"{missing[0]!r} is not on the watchlist {name!r}, so nothing has changed")
        return pb.ChangeEntriesResponse(watchlist=self._editor.put(name, added, without=removed))

    def ListWatchlists(
        self, request: pb.ListWatchlistsRequest, context: ServicerContext
    ) -> pb.ListWatchlistsResponse:
        who = caller.get()
        watchlists = [one for one in self._heads.all() if is_for(one.audience, who)]
        for one in watchlists:
            hide_other_users(one.audience, who)
        return pb.ListWatchlistsResponse(watchlists=watchlists)

    def ListEntries(
        self, request: pb.ListEntriesRequest, context: ServicerContext
    ) -> Iterator[pb.ListEntriesResponse]:
        name, plate = request.watchlist, check_name(request.plate, "a plate")
        rights.check_reads(name, self._heads.get(name))
        pattern = parse_pattern(plate)
        keys = [listed_key(plate)] if plate and not pattern else None
        self._gate.audit("read_watchlist", request, [plate] if plate else [], needs_purpose=False)
        now = now_ms()
        found: Iterable[Entry] = (
            entry
            for entry in self._heads.entries(name, keys)
            if entry.expires_ms > now and (not pattern or pattern.matches(entry.key))
        )
        for page in pages(islice(found, request.limit or None)):
            yield pb.ListEntriesResponse(entries=map(to_message, page))

    def RemoveWatchlist(
        self, request: pb.RemoveWatchlistRequest, context: ServicerContext
    ) -> pb.RemoveWatchlistResponse:
        rights.check_manages(request.name, self._heads.get(request.name))
        if not request.force:
            rights.check_unused(request.name, QueryBook(self._store.shelves).all())
        self._gate.audit("remove_watchlist", request, needs_purpose=False)
        self._editor.remove(request.name)
        return pb.RemoveWatchlistResponse()

    def _check_reads_plates(self) -> None:
        if self._config.count_only:
            raise InputError("this site is set to count_only, so it keeps no plates, and none could match")


def _entry(asked: pb.WatchlistEntry) -> Entry:
    listed_key(asked.plate)
    try:
        entry = checked_entry(asked.plate, asked.owner or caller.get().name, asked.reason, asked.expires_ms)
        if entry.expires_ms <= now_ms():
            raise InputError("its expiry has passed")
    except InputError as error:
        raise InputError(f"{asked.plate}: {error}") from None
    return entry
