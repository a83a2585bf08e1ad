"""A list's entries, some thousands at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from roadmesh.v1.stored_watchlists_pb2 import WatchlistPage

PAGE_ENTRIES = 4096
MAX_KEY_CHARS = 20


class Entry(NamedTuple):
    """No text has a line feed. Entries sort by the three fields that tell them apart."""

    key: str
    owner: str
    reason: str
    expires_ms: int
    plate: str


def packed(entries: Sequence[Entry]) -> bytes:
    keys, owners, reasons, expiries_ms, plates = zip(*entries, strict=True)
    owner_numbers, reason_numbers = _numbered(owners), _numbered(reasons)
    page = WatchlistPage(
        keys="\n".join(keys),
        plates="\n".join(["" if plate == key else plate for key, plate in zip(keys, plates, strict=True)]),
        owners="\n".join(owner_numbers),
        reasons="\n".join(reason_numbers),
        owner_numbers=[owner_numbers[owner] for owner in owners],
        reason_numbers=[reason_numbers[reason] for reason in reasons],
        expires_ms=expiries_ms,
    )
    return page.SerializeToString()


def unpacked(stored: bytes) -> list[Entry]:
    page = WatchlistPage.FromString(stored)
    keys, plates = page.keys.split("\n"), page.plates.split("\n")
    owners, reasons = page.owners.split("\n"), page.reasons.split("\n")
    columns = zip(keys, page.owner_numbers, page.reason_numbers, page.expires_ms, plates, strict=True)
    return [
        Entry(key, owners[owner], reasons[reason], expires_ms, plate or key)
        for key, owner, reason, expires_ms, plate in columns
    ]


def paged(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """A plate's entries stay together. A short last page joins the one before, so few changes split one."""
    full: list[Entry] = []
    page: list[Entry] = []
    for entry in entries:
        if len(page) >= PAGE_ENTRIES and entry.key != page[-1].key:
            if full:
                yield full
            full, page = page, []
        page.append(entry)
    yield from filter(None, [full + page] if len(page) < PAGE_ENTRIES // 2 else [full, page])


def _numbered(texts: Iterable[str]) -> dict[str, int]:
    return {text: number for number, text in enumerate(dict.fromkeys(texts))}
