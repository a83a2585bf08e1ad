"""What a new standing query must meet, beside its text."""

from collections.abc import Sequence

from roadmesh.access.audience import is_managed_by
from roadmesh.access.caller import caller
from roadmesh.access.sharing import MAX_GRANTEES
from roadmesh.domain.errors import DeniedError, InputError
from roadmesh.domain.times import now_ms
from roadmesh.store.watchlists.heads import MAX_NAME_CHARS, folded
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.watch.lists.expiry import LATEST_MS

# Every process that watches holds every query, and one message lists them all.
SITE_QUERIES, SITE_BYTES = 2000, 3_000_000
USER_QUERIES, USER_BYTES = 200, 300_000


def checked_name(name: str) -> str:
    if not (folded(name) and len(name) <= MAX_NAME_CHARS and name.isprintable()):
        raise InputError(f"a query's name has 1 to {MAX_NAME_CHARS} printable characters")
    return name


def check_fields(asked: StandingQuery) -> None:
    checked_name(asked.name)
    if asked.audience.owner not in ("", caller.get().name):
        raise InputError("a query's owner is whoever adds it; name others as its users")
    if len(asked.audience.users) > MAX_GRANTEES:
        raise InputError(f"a query may be shared with {MAX_GRANTEES} users")
    if asked.HasField("expires_ms") and not now_ms() < asked.expires_ms <= LATEST_MS:
        raise InputError("a query's expiry should be in the future, and before the year 10000")


def check_takes_place_of(old: StandingQuery | None, replace: bool) -> None:
    if old and not is_managed_by(old.audience, caller.get()):
        raise DeniedError(f"somebody else has a query named {old.name!r}; choose another name")
    if old and not replace:
        raise InputError(f"there is a query named {old.name!r} already; replace it, or choose another name")


def check_room(new: StandingQuery, others: Sequence[StandingQuery]) -> None:
    who = caller.get()
    own = [] if who.is_admin else [one for one in others if one.audience.owner == who.name]
    for holder, held, most, most_bytes in (
        ("a user", own, USER_QUERIES, USER_BYTES),
        ("a site", others, SITE_QUERIES, SITE_BYTES),
    ):
        if len(held) >= most or sum(one.ByteSize() for one in (new, *held)) > most_bytes:
            raise InputError(
                f"{holder} may have {most:,} queries, of {most_bytes // 1000:,} kB in all; "
                "remove some, or put many plates on one watchlist"
            )
