"""What an entry must be, wherever it comes from."""

import re

from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.store.watchlists.pages import MAX_KEY_CHARS, Entry
from roadmesh.v1.watchlists_pb2 import WatchlistEntry
from roadmesh.watch.lists.expiry import LATEST_MS

MAX_PLATE_CHARS, MAX_OWNER_CHARS, MAX_REASON_CHARS = 40, 100, 500

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")
_NOT_ONE_PLATE = re.compile(r"[,;|\0-\x1f]|\w{4} +(/|&|or|and) +\w{2}")


def checked_entry(plate: str, owner: str, reason: str, expires_ms: int) -> Entry:
    key = listed_key(plate := plate.rstrip("\0"))
    if not expires_ms:
        raise InputError("it has no expiry; give one with --expires")
    owner, reason = _text(owner, "owner", MAX_OWNER_CHARS), _text(reason, "reason", MAX_REASON_CHARS)
    return Entry(key, owner, reason, min(expires_ms, LATEST_MS), " ".join(plate.split()))


def listed_key(plate: str) -> str:
    """It refuses what would otherwise be listed as another plate than was meant."""
    if len(plate) > MAX_PLATE_CHARS or len(key := plate_key(plate)) > MAX_KEY_CHARS:
        raise InputError(f"a plate may have at most {MAX_KEY_CHARS} letters and digits")
    if not key:
        raise InputError("a plate needs a letter or a digit" if plate.strip() else "it has no plate")
    if plate.isalnum():
        return key
    if "*" in plate or "?" in plate:
        raise InputError(f"{plate!r} is not a whole plate; watch for a part with a query, and LIKE")
    if _ROUNDED.fullmatch(plate):
        raise InputError(f"{plate!r} is a plate that a spreadsheet has rounded; format its column as text")
    if _NOT_ONE_PLATE.search(plate.strip()):
        raise InputError(f"{plate!r} is not one plate")
    return key


def to_message(entry: Entry) -> WatchlistEntry:
    return WatchlistEntry(
        plate=entry.plate, owner=entry.owner, reason=entry.reason, expires_ms=entry.expires_ms
    )


def _text(text: str, name: str, most: int) -> str:
    if not (text := " ".join(text.split())):
        raise InputError(f"it has no {name}; give one with --{name}")
    if len(text) > most:
        raise InputError(f"its {name} is longer than {most} characters")
    return text
