"""Erases again, in a restored store, the plates that were erased after its backup."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from roadmesh.access.audit import AuditLog
from roadmesh.backup.files import WAIT_S
from roadmesh.backup.manifest import SITE
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.patterns import Pattern
from roadmesh.domain.plates import plate_key
from roadmesh.privacy import corrections, rights
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.plates import plates_of
from roadmesh.store.rules import Rules
from roadmesh.store.sqlite.shelves import SqliteShelves


class Erasures:
    def __init__(self, backup: Path, later: Path) -> None:
        """`later` is a later backup, or the data folder that the restored one takes the place of."""
        self._own, self._later = _rules_in(backup), _rules_in(later)
        if not self._own.can_adopt(self._later):
            raise InputError(f"{later} is of another site than {backup}")

    def repeat(self, store: Store, config: Config) -> int:
        """Counts the plates. The list holds only hashes, so every plate that the store knows is tried."""
        Rules(store.shelves).refresh().adopt_erasures(self._later)
        due = {key for key in _plates(store) if self._is_due(key)}
        for key in due:
            rights.erase(store, config, key, dry_run=False, until_ms=self._later.erased_ms(key))
        return len(due)

    def _is_due(self, key: str) -> bool:
        return (until_ms := self._later.erased_ms(key)) is not None and until_ms > (
            self._own.erased_ms(key) or 0
        )


def _rules_in(folder: Path) -> Rules:
    shelves = SqliteShelves(folder, create=False, wait_s=WAIT_S)
    with closing(shelves.database):
        if not shelves.database.exists:
            raise InputError(f"{folder} has no list of erasures: it holds no {SITE}")
        return Rules(shelves).refresh()


def _plates(store: Store) -> Iterator[str]:
    yield from store.plates_like(Pattern("*"))
    yield from corrections.plates(store)
    for alert in AlertLog(store).newest_first():
        yield from plates_of(alert)
    for entry in AuditLog(store).newest_first():
        yield from filter(None, map(plate_key, json.loads(entry.plates.text or "[]")))
