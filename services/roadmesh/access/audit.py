"""The audit log. Each entry's hash covers the one before it, and a salted hash of what can be erased."""

import hashlib
import json
import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from pydantic import BaseModel, ValidationError

from roadmesh.access.caller import Caller
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.shelves import change
from roadmesh.v1 import access_pb2 as pb

ENTRIES_PER_SHELF = 1000
MAX_TERMS_CHARS = 48_000  # A polygon of 1,000 corners fits, and a full shelf stays near 50 MB.
ERASED = "(erased)"
_SHELVES = "audit"
"""Lists the shelves of entries."""
_ATTEMPTS = 1000

Terms = Message | Mapping[str, object]


class Sealed(BaseModel):
    """Its salt is erased with its text, so the hash that remains cannot be matched against guesses."""

    hash: str
    salt: str = ""
    text: str | None = None

    @classmethod
    def of(cls, text: str) -> "Sealed":
        salt = secrets.token_hex(16)
        return cls(hash=_hash(salt, text), salt=salt, text=text)

    def erased(self) -> "Sealed":
        return Sealed(hash=self.hash)

    @property
    def is_intact(self) -> bool:
        return self.text is None or self.hash == _hash(self.salt, self.text)


class Entry(BaseModel):
    format: Literal[1] = 1
    number: int
    time_ms: int
    user: str
    action: str
    purpose: Sealed
    terms: Sealed
    plates: Sealed
    """Those in the terms, as a JSON list."""
    hash: str = ""

    def hash_after(self, previous: str) -> str:
        sealed = (self.purpose.hash, self.terms.hash, self.plates.hash)
        return _hash(previous, self.number, self.time_ms, self.user, self.action, *sealed)

    def message(self) -> pb.AuditEntry:
        return pb.AuditEntry(
            **self.model_dump(include={"number", "time_ms", "user", "action", "hash"}),
            purpose=ERASED if self.purpose.text is None else self.purpose.text,
            terms=self.terms.text,
        )


class AuditLog:
    """Any thread or process may append: a number is taken by a write that only one of them can win."""

    def __init__(self, store: Store) -> None:
        self._store, self._shelves = store, store.shelves
        self._appending = threading.Lock()

    def append(self, who: Caller, action: str, terms: Terms, plates: Sequence[str] = ()) -> None:
        """Where there is no store there is nothing to find, and nothing is made."""
        if not self._store.exists:
            return
        texts = {"purpose": who.purpose, "terms": _json(terms), "plates": json.dumps(list(plates))}
        sealed = {name: Sealed.of(text) for name, text in texts.items()}
        try:
            with self._appending:
                for _ in range(_ATTEMPTS):
                    if self._try_to_append({"user": who.name, "action": action, **sealed}):
                        return
            raise UnavailableError("others keep writing to it; try again")
        except UnavailableError as error:
            raise UnavailableError(f"refused, because the audit log cannot be written: {error}") from None

    def newest_first(self, before: int = 0) -> Iterator[Entry]:
        """It passes over what cannot be read, which `verify` reports."""
        last_shelf, last = _place(before - 1) if before else (None, None)
        for shelf, _ in list(self._shelves.scan(_SHELVES, last=last_shelf, reverse=True)):
            rows = list(self._shelves.scan(shelf, last=last, reverse=True))
            yield from filter(None, (_parse(stored) for _, stored in rows))

    def erase(self, number: int, fields: Sequence[str]) -> None:
        def erased(stored: bytes | None) -> bytes | None:
            if (entry := _parse(stored)) is None:
                return stored
            blanks = {name: getattr(entry, name).erased() for name in fields}
            return entry.model_copy(update=blanks).model_dump_json().encode()

        change(self._shelves, *_place(number), erased)

    def verify(self, known_hash: str = "") -> pb.VerifyAuditResponse:
        count, previous, has_known = 0, "", not known_hash
        for shelf, _ in list(self._shelves.scan(_SHELVES)):
            for key, stored in list(self._shelves.scan(shelf)):
                entry = _parse(stored)
                if (shelf, key) != _place(count + 1):
                    return _verdict(count, previous, f"entry {count + 1} has been removed")
                if entry and entry.number != count + 1:
                    return _verdict(count, previous, f"entry {entry.number} is in the place of {count + 1}")
                if not (entry and _follows(entry, previous)):
                    return _verdict(count, previous, f"entry {count + 1} has been changed")
                count, previous, has_known = count + 1, entry.hash, has_known or entry.hash == known_hash
        fault = "no entry has the noted hash: the log has been cut short, or written again"
        return _verdict(count, previous, "" if has_known else fault)

    def _try_to_append(self, fields: Mapping[str, object]) -> bool:
        number, previous = self._end()
        entry = Entry.model_validate({"number": number + 1, "time_ms": now_ms(), **fields})
        entry.hash = entry.hash_after(previous)
        shelf, key = _place(entry.number)
        if number % ENTRIES_PER_SHELF == 0:
            self._shelves.put(_SHELVES, {shelf: b"1"})
        return self._shelves.swap(shelf, key, None, entry.model_dump_json().encode())

    def _end(self) -> tuple[int, str]:
        # The last shelf is listed before it has an entry.
        for shelf, _ in list(self._shelves.scan(_SHELVES, reverse=True, limit=2)):
            for key, stored in list(self._shelves.scan(shelf, reverse=True, limit=1)):
                entry = _parse(stored)
                return int(key), entry.hash if entry else ""
        return 0, ""


def _place(number: int) -> tuple[str, str]:
    return f"audit/{max(number - 1, 0) // ENTRIES_PER_SHELF:017}", f"{number:020}"


def _follows(entry: Entry, previous: str) -> bool:
    parts = (entry.purpose, entry.terms, entry.plates)
    return entry.hash == entry.hash_after(previous) and all(part.is_intact for part in parts)


def _verdict(entries: int, last_hash: str, fault: str) -> pb.VerifyAuditResponse:
    return pb.VerifyAuditResponse(entries=entries, hash=last_hash, fault=fault)


def _parse(stored: bytes | None) -> Entry | None:
    try:
        return Entry.model_validate_json(stored or b"")
    except ValidationError:
        return None


def _json(terms: Terms) -> str:
    fields = MessageToDict(terms, preserving_proto_field_name=True) if isinstance(terms, Message) else terms
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    if len(text) > MAX_TERMS_CHARS:
        # Field by field, so that padding one cannot push another out of the log.
        text = json.dumps(_shortened(fields), ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace").decode()


def _shortened(value: object) -> object:
    match value:
        case str() if len(value) > 300:
            return value[:300] + "…"
        case Mapping():
            return {name: _shortened(part) for name, part in value.items()}
        case list():
            return [*map(_shortened, value[:50]), *([f"and {len(value) - 50:,} more"] if value[50:] else [])]
    return value


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
