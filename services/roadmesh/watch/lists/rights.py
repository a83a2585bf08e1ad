"""What the current caller may do with a list."""

from roadmesh.access.audience import is_for, is_managed_by
from roadmesh.access.caller import caller
from roadmesh.domain.errors import DeniedError, NotFoundError
from roadmesh.store.watchlists.heads import MAX_NAME_CHARS
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead


def check_reads(name: str, head: WatchlistHead) -> None:
    """Another's list gets the same answer as none."""
    if not (head.HasField("watchlist") and is_for(head.watchlist.audience, caller.get())):
        raise NotFoundError(
            f"there is no watchlist named {name[:MAX_NAME_CHARS]!r}; `roadmesh watchlists list` shows them"
        )


def check_manages(name: str, head: WatchlistHead) -> None:
    check_reads(name, head)
    if not is_managed_by(head.watchlist.audience, caller.get()):
        raise DeniedError(f"only the owner of the watchlist {name!r}, or an admin, may change it")
