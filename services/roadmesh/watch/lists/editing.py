"""Changes to lists, by the current caller. Each is made whole or not at all."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from operator import attrgetter, itemgetter

from roadmesh.access.caller import caller
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.watchlists import drafts
from roadmesh.store.watchlists.heads import Heads, folded
from roadmesh.store.watchlists.pages import Entry
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead as Head
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.lists import rights
from roadmesh.watch.lists.staging import staged

MAX_ENTRIES_OF_A_PLATE = 100


class Editor:
    def __init__(self, store: Store) -> None:
        self._heads = Heads(store.shelves)

    def put(
        self, name: str, entries: Iterable[Entry], replace: bool = False, without: Collection[str] = ()
    ) -> Watchlist:
        """An entry takes the place of the same one. The keys `without` first lose all of theirs."""
        rights.check_may_write(name, self._heads.get(name))
        admit = partial(self._admit, name)
        with staged(entries) as new:
            if replace:
                return drafts.replace(self._heads, name, _merged(new.within(("", None)), ()), admit).watchlist

            def revised(
                page: Head.Page, span: drafts.Span, read: Callable[[], list[Entry]]
            ) -> Iterator[Entry] | None:
                added = new.within(span)
                if not ((first := next(added, None)) or any(drafts.is_within(key, span) for key in without)):
                    return None
                kept = [entry for entry in read() if entry.key not in without]
                return _merged(chain([first] if first else [], added), kept)

            return drafts.revise(self._heads, name, revised, admit).watchlist

    def set(self, asked: Watchlist) -> Watchlist:
        def edit(head: Head) -> None:
            self._admit(asked.name, head)
            watchlist = head.watchlist
            watchlist.alerts = asked.alerts or watchlist.alerts
            if asked.HasField("audience"):
                owner = asked.audience.owner or watchlist.audience.owner
                watchlist.audience.CopyFrom(asked.audience)
                watchlist.audience.owner = owner
                watchlist.audience.users[:] = sorted({*asked.audience.users})

        return self._heads.change(asked.name, edit).watchlist

    def remove(self, name: str) -> None:
        drafts.remove(self._heads, name, partial(rights.check_manages, name))

    def _admit(self, name: str, head: Head) -> None:
        rights.check_may_write(name, head)
        is_new, watchlist = not head.HasField("watchlist"), head.watchlist
        if is_new:
            watchlist.name, watchlist.alerts = " ".join(name.split()), Watchlist.ALERTS_EXACT
            watchlist.audience.owner = caller.get().name
        entries = sum(page.entries for page in head.pages)
        if is_new or entries > watchlist.entries:
            others = [one for one in self._heads.all() if folded(one.name) != folded(name)]
            rights.check_room(others, entries)
        watchlist.changed_ms = now_ms()


def _merged(new: Iterable[Entry], old: Iterable[Entry]) -> Iterator[Entry]:
    identity, now = itemgetter(0, 1, 2), now_ms()
    # The merge is stable, so the new one of a pair comes first.
    distinct = (next(same) for _, same in groupby(heapq.merge(new, old, key=identity), identity))
    for _, own in groupby((entry for entry in distinct if entry.expires_ms > now), attrgetter("key")):
        for count, entry in enumerate(own):
            if count == MAX_ENTRIES_OF_A_PLATE:
                raise InputError(f"a plate may have {count} entries in a list, and {entry.plate!r} has more")
            yield entry
