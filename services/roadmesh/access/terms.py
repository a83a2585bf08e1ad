"""Finds and erases what audit entries say of a plate."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from roadmesh.access.audit import AuditLog, Entry
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.patterns import parse_pattern
from roadmesh.domain.plates import plate_key
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.v1 import access_pb2 as pb

_TERMS = ("terms", "plates")
_EXPIRED_UP_TO = ("access", "terms expired up to")


def entries_naming(store: Store, plate: str) -> Iterator[pb.AuditEntry]:
    """Newest first."""
    return (entry.message() for entry, _ in _naming(AuditLog(store), plate))


def erase_plate(store: Store, plate: str, dry_run: bool = False) -> int:
    """Erases the terms and the purposes that name it, and counts their entries."""
    log = AuditLog(store)
    found = [(entry.number, fields) for entry, fields in _naming(log, plate)]
    for number, fields in () if dry_run else found:
        log.erase(number, fields)
    return len(found)


def erase_before(store: Store, before_ms: int) -> int:
    """Erases terms, and leaves purposes."""
    return len(_erase_old(AuditLog(store), before_ms, above=0))


def expire(store: Store, config: Config) -> None:
    """Applies `access.audit_terms_days`. It reads only what it has not erased before."""
    if (days := config.access.audit_terms_days) is None:
        return
    done = int(store.shelves.get(*_EXPIRED_UP_TO) or 0)
    if erased := _erase_old(AuditLog(store), now_ms() - round(days * 86_400_000), done):
        store.shelves.put(_EXPIRED_UP_TO[0], {_EXPIRED_UP_TO[1]: b"%d" % max(erased)})


def _erase_old(log: AuditLog, before_ms: int, above: int) -> list[int]:
    erased = []
    for entry in log.newest_first():
        if entry.number <= above:
            break
        if entry.time_ms < before_ms and entry.terms.text is not None:
            log.erase(entry.number, _TERMS)
            erased.append(entry.number)
    return erased


def _naming(log: AuditLog, plate: str) -> Iterator[tuple[Entry, list[str]]]:
    """Each entry, with the fields that name it."""
    if not (key := plate_key(plate)):
        raise InputError("a plate needs a letter or a digit")
    for entry in log.newest_first():
        asked = json.loads(entry.plates.text or "[]")
        texts = _texts(json.loads(entry.terms.text or "{}"))
        in_terms = any(_asks_for(key, one) for one in asked) or any(spells(key, text) for text in texts)
        fields = [*_TERMS] if in_terms else []
        if fields := fields + ["purpose"] * spells(key, entry.purpose.text or ""):
            yield entry, fields


def _asks_for(key: str, asked: str) -> bool:
    """A pattern that gives away half of a plate or less is about many vehicles, and stays."""
    with suppress(InputError):
        if pattern := parse_pattern(asked):
            return pattern.matches(key) and 2 * sum(map(len, pattern.runs)) > len(key)
    return plate_key(asked) == key


def spells(key: str, text: str) -> bool:
    """In whole words, however they are spaced."""
    if key not in plate_key(text):
        return False
    words = [plate_key(word) for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text))]
    return any(key in accumulate(words[start : start + len(key)]) for start in range(len(words)))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
