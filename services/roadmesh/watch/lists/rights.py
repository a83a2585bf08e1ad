"""What the current caller may do with a list."""

from collections.abc import Sequence

from roadmesh.access.audience import is_for, is_managed_by
from roadmesh.access.caller import caller
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.plurals import counted
from roadmesh.store.watchlists.heads import MAX_NAME_CHARS, folded
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.standing.texts import lists_in, parsed

# Every process that matches holds every list, and tries each plate on each.
SITE_LISTS, SITE_ENTRIES = 500, 10_000_000
USER_LISTS, USER_ENTRIES = 20, 1_000_000


def check_reads(name: str, head: WatchlistHead) -> None:
    """Another's list gets the same answer as none."""
    if not (head.HasField("watchlist") and is_for(head.watchlist.audience, caller.get())):
        raise NotFoundError(
            f"there is no watchlist named {name[:MAX_NAME_CHARS]!r}; `roadmesh watchlists list` shows them"
        )


def check_manages(name: str, head: WatchlistHead) -> None:
    check_reads(name, head)
    check_may_write(name, head)


def check_may_write(name: str, head: WatchlistHead) -> None:
    """To change the list, or to make it if there is none."""
    if not (0 < len(folded(name)) <= MAX_NAME_CHARS and name.isprintable() and '"' not in name):
        raise InputError(f"a watchlist's name has 1 to {MAX_NAME_CHARS} printable characters, and no \"")
    if head.HasField("watchlist") and not is_managed_by(head.watchlist.audience, caller.get()):
        raise DeniedError(f"only the owner of the watchlist {name!r}, or an admin, may change it")


def check_unused(name: str, queries: Sequence[StandingQuery]) -> None:
    using = [
        query
        for query in queries
        if query.state == StandingQuery.STATE_ACTIVE
        and folded(name) in {folded(listed.watchlist) for listed in lists_in(parsed(query.text))}
    ]
    if using:
        known = ", ".join(repr(one.name) for one in using if is_for(one.audience, caller.get()))
        raise InputError(
            f"the watchlist {name!r} is used by {counted(len(using), 'standing query', 'standing queries')}"
            f"{known and f' ({known})'}; give --force to delete it, and suspend them"
        )


def check_room(others: Sequence[Watchlist], entries: int) -> None:
    """For a list of so many entries, beside the others."""
    who = caller.get()
    _check_within("a site", others, entries, SITE_LISTS, SITE_ENTRIES)
    if not who.is_admin:
        own = [one for one in others if one.audience.owner == who.name]
        _check_within("a user who is not an admin", own, entries, USER_LISTS, USER_ENTRIES)


def _check_within(whose: str, others: Sequence[Watchlist], entries: int, lists: int, most: int) -> None:
    if len(others) >= lists:
        raise InputError(f"{whose} may have {lists} watchlists; delete one first")
    if (total := entries + sum(one.entries for one in others)) > most:
        raise InputError(f"{whose} may have {most:,} watchlist entries in all; this would make {total:,}")
