"""Changes to entries. A change writes new pages, and then swaps them into the head all at once.

The head names every page that may exist, from before it is written until after it is deleted. So `tidy` finds
whatever a crash leaves behind.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count, takewhile

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.store.watchlists.heads import Heads
from roadmesh.store.watchlists.pages import Entry, packed, paged, unpacked
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead as Head

MAX_ENTRIES = 5_000_000
ABANDONED_AFTER_MS = 3_600_000
_PRUNE_EVERY_MS = 3_600_000  # Scattered expiries touch every page, which every process must then load again.
_ATTEMPTS = 1000

Span = tuple[str, str | None]
"""The keys from one, up to but not including another. None is no end."""
Revise = Callable[[Head.Page, Span, Callable[[], list[Entry]]], Iterable[Entry] | None]
"""Given a page, its keys and a way to read it, it gives the entries to take its place, in order, or None."""
Admit = Callable[[Head], object]
"""It is called within the swap. It may refuse, or make the list."""


class _OutdatedError(Exception):
    """Another change has replaced a page."""


def is_within(key: str, span: Span) -> bool:
    return span[0] <= key and (span[1] is None or key < span[1])


def revise(heads: Heads, name: str, revision: Revise, admit: Admit) -> Head:
    """After another's change only the pages that it touched are done again, so a long one is not starved."""
    done: dict[tuple[str, Span], Sequence[Head.Page]] = {}
    with _drafting(heads, name) as draft:

        def read(page: Head.Page) -> list[Entry]:
            if page.id and (stored := heads.page(page.id)):
                return unpacked(stored)
            if page.id:
                raise _OutdatedError
            return []

        def revised(head: Head) -> list[Head.Page]:
            if any((page.id, span) not in done for page, span in _spans(head)):
                raise _OutdatedError
            return [new for page, span in _spans(head) for new in done[page.id, span] if new.id]

        for _ in range(_ATTEMPTS):
            with suppress(_OutdatedError):
                for page, span in _spans(heads.get(name)):
                    if (page.id, span) not in done:
                        entries = revision(page, span, partial(read, page))
                        done[page.id, span] = [page] if entries is None else draft.write(entries)
                return draft.commit(revised, admit)
    raise UnavailableError(f"others keep changing the watchlist {name!r}; try again")


def replace(heads: Heads, name: str, entries: Iterable[Entry], admit: Admit) -> Head:
    with _drafting(heads, name) as draft:
        pages = draft.write(entries)
        return draft.commit(lambda _: pages, admit)


def remove(heads: Heads, name: str, admit: Admit) -> None:
    def emptied(head: Head) -> None:
        admit(head)
        head.dead.extend(page.id for page in head.pages)
        head.drafts.update(dict.fromkeys(head.drafts, 0))  # Or an import under way would bring it back.
        for field in ("watchlist", "pages", "pruned_ms"):
            head.ClearField(field)

    _bury(heads, name, heads.change(name, emptied))


def prune(heads: Heads, name: str, key: str = "") -> None:
    """Deletes the entries that have expired: all of them, or those on one plate's page."""
    now = now_ms()

    def unexpired(page: Head.Page, span: Span, read: Callable[[], list[Entry]]) -> list[Entry] | None:
        is_chosen = not key or is_within(key, span)
        return read() if is_chosen and page.first_expiry_ms <= now else None

    def note(head: Head) -> None:
        if head.HasField("watchlist") and not key:
            head.pruned_ms = now

    revise(heads, name, unexpired, note)


def tidy(heads: Heads, pruning: bool = True) -> None:
    """Deletes expired entries, and the pages of changes that were cut short."""
    now = now_ms()
    for name, stored in heads.stored().items():
        head = Head.FromString(stored)
        for id, began_ms in head.drafts.items():
            if began_ms < now - ABANDONED_AFTER_MS:
                _abandon(heads, name, id)
        _bury(heads, name, head)
        is_due = pruning and head.pruned_ms < now - _PRUNE_EVERY_MS
        if is_due and any(page.first_expiry_ms <= now for page in head.pages):
            prune(heads, name)


class _Draft:
    def __init__(self, heads: Heads, name: str) -> None:
        self._heads, self._name = heads, name
        self.id = secrets.token_hex(8)
        self.page_ids: list[str] = []

    def write(self, entries: Iterable[Entry]) -> list[Head.Page]:
        """Those that have expired are left out."""
        now, pages = now_ms(), []
        for page in paged(entry for entry in entries if entry.expires_ms > now):
            self.page_ids.append(id := f"{self.id}.{len(self.page_ids)}")
            self._heads.put_page(id, packed(page))
            expiry_ms = min(entry.expires_ms for entry in page)
            pages.append(Head.Page(id=id, first=page[0].key, entries=len(page), first_expiry_ms=expiry_ms))
        return pages

    def commit(self, pages_for: Callable[[Head], list[Head.Page]], admit: Admit) -> Head:
        def swap_in(head: Head) -> None:
            if not head.drafts.pop(self.id, 0):
                raise UnavailableError(
                    f"the watchlist {self._name!r} was removed meanwhile, or the change took over an hour"
                )
            pages = pages_for(head)
            if (entries := sum(page.entries for page in pages)) > MAX_ENTRIES:
                raise InputError(f"a watchlist may have {MAX_ENTRIES:,} entries; this would make {entries:,}")
            kept = {page.id for page in pages}
            head.dead.extend(id for id in (*(old.id for old in head.pages), *self.page_ids) if id not in kept)
            head.ClearField("pages")
            head.pages.extend(pages)
            admit(head)
            if head.HasField("watchlist"):
                head.watchlist.entries = entries

        return self._heads.change(self._name, swap_in)


@contextmanager
def _drafting(heads: Heads, name: str) -> Iterator[_Draft]:
    draft = _Draft(heads, name)
    heads.change(name, lambda head: head.drafts.update({draft.id: now_ms()}))
    try:
        yield draft
    except Exception:
        with suppress(UnavailableError):
            _abandon(heads, name, draft.id, draft.page_ids)
        raise
    with suppress(UnavailableError):  # The change has been made, and `tidy` will do the rest.
        _bury(heads, name, heads.get(name))


def _abandon(heads: Heads, name: str, draft_id: str, page_ids: Sequence[str] | None = None) -> None:
    """A swap that timed out may have committed it after all, and then it is left alone."""
    if page_ids is None:
        page_ids = list(takewhile(heads.page, (f"{draft_id}.{number}" for number in count())))

    def give_up(head: Head) -> None:
        if head.drafts.pop(draft_id, None) is not None:
            head.dead.extend(page_ids)

    _bury(heads, name, heads.change(name, give_up))


def _bury(heads: Heads, name: str, head: Head) -> None:
    if dead := set(head.dead):
        for id in dead:
            heads.delete_page(id)

        def forget(head: Head) -> None:
            head.dead[:] = [id for id in head.dead if id not in dead]

        heads.change(name, forget)


def _spans(head: Head) -> Iterator[tuple[Head.Page, Span]]:
    """They cover every key. An empty list has one page, with no id."""
    pages = list(head.pages) or [Head.Page()]
    borders = [page.first for page in pages[1:]]
    return zip(pages, zip(["", *borders], [*borders, None], strict=True), strict=True)
