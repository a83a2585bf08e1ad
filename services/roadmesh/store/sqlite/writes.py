"""Changes to the store, each inside its caller's transaction."""

from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store.protocol import Revision
from roadmesh.store.sqlite import rows, vehicles
from roadmesh.store.sqlite.numbering import select_in
from roadmesh.store.sqlite.rows import Lifetime

_STATE = "revision, stream, lineage, stored_ms, expires_ms"
_OF_OTHER_RUNS = "recording = ? AND (stream != ? OR lineage != ?)"
_NEVER_MS = 1 << 62


class _Known(NamedTuple):
    revision: Revision
    lifetime: Lifetime
    row: tuple[int, int] | None
    """Its number and place, once it is in the table."""
    retracted: bool = False


class Writes:
    def __init__(self, db: Connection, retention_s: float) -> None:
        self._db = db
        self._now_ms = now_ms()
        self._lifetime = self._now_ms, int(min(self._now_ms + retention_s * 1000, _NEVER_MS))

    def put(self, sightings: Sequence[Sighting], crops: Mapping[str, bytes]) -> int:
        known = self._known([sighting.id for sighting in sightings])
        latest: dict[str, Sighting] = {}
        new = 0
        for sighting in sightings:
            key = sighting.id
            old = known.get(key)
            if key in latest:
                old = _Known(Revision.of(latest[key]), self._lifetime, None)
            if old is None:
                new += 1
            elif not Revision.of(sighting).replaces(old.revision):
                continue
            elif old.retracted:
                new += 1
                self._delete_from("retractions", [key])
            elif not Revision.of(sighting).same_run(old.revision):
                self._delete_from("crops", [key])
            if key in crops:
                self._db.execute("REPLACE INTO crops VALUES (?, ?)", (key, crops[key]))
            latest[key] = sighting
        self._replace(latest, known)
        return new

    def rewrite(self, sightings: Sequence[Sighting]) -> None:
        known = self._known([sighting.id for sighting in sightings])
        held = (s for s in sightings if s.id in known and known[s.id].row)
        self._replace({s.id: s for s in held if Revision.of(s).may_rewrite(known[s.id].revision)}, known)

    def retract(self, sightings: Sequence[Sighting]) -> None:
        for sighting in sightings:
            revision, old = Revision.of(sighting), self._known([sighting.id]).get(sighting.id)
            if old is None or revision.replaces(old.revision):
                self.remove([sighting.id])
                self._db.execute(
                    "INSERT INTO retractions VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (sighting.id, *revision, *(old.lifetime if old else self._lifetime), sighting.recording),
                )

    def remove(self, ids: Sequence[str]) -> None:
        self._delete(list(rows.with_ids(self._db, "number, place", ids)))
        self._delete_from("retractions", ids)

    def note_run(
        self, recordings: Sequence[str], stream: str, lineage: str, settings: Mapping[str, str] | None
    ) -> None:
        """With `settings` it is finished. The note expires when the recording's first sightings do."""
        sql = """REPLACE INTO runs VALUES (?, ?, ?, ?, ?, coalesce(
            (SELECT expires_ms FROM runs WHERE recording = ? AND expires_ms > ?), ?))"""
        for name in recordings:
            run = stream, lineage, settings is not None, (settings or {}).get(name, "")
            self._db.execute(sql, (name, *run, name, *self._lifetime))

    def delete_other_runs(self, recordings: Sequence[str], stream: str, lineage: str) -> None:
        for recording in recordings:
            run = (recording, stream, lineage)
            sql = f"SELECT id, number, place FROM sightings WHERE {_OF_OTHER_RUNS}"
            self._delete(self._db.execute(sql, run).fetchall())
            self._db.execute(f"DELETE FROM retractions WHERE {_OF_OTHER_RUNS}", run)

    def expire_sightings(self, most: int) -> bool:
        """Here and below, says whether more may be left."""
        sql = "SELECT id, number, place FROM sightings WHERE expires_ms <= ? LIMIT ?"
        expired = self._db.execute(sql, (self._now_ms, most)).fetchall()
        self._delete(expired)
        return len(expired) == most

    def expire_notes(self, most: int) -> bool:
        keys = {"retractions": "id", "runs": "recording", "cells": "cell"}
        keys |= {"buckets": "cell, bucket", "camera_cells": "camera, cell"}
        sql = "DELETE FROM {0} WHERE ({1}) IN (SELECT {1} FROM {0} WHERE expires_ms <= ? LIMIT ?)"
        return most in [
            self._db.execute(sql.format(*key), (self._now_ms, most)).rowcount for key in keys.items()
        ]

    def forget_unseen(self, most: int) -> bool:
        found = self._db.execute("SELECT vehicle FROM maybe_unseen LIMIT ?", (most,)).fetchall()
        vehicles.forget_unseen(self._db, [vehicle for (vehicle,) in found])
        return len(found) == most

    def _known(self, ids: Sequence[str]) -> dict[str, _Known]:
        """Deletes those that have expired, so that they count as never stored."""
        known = {
            row[0]: _Known(Revision(*row[1:4]), row[4:6], row[6:])
            for row in rows.with_ids(self._db, f"{_STATE}, number, place", ids)
        }
        for row in select_in(self._db, f"SELECT id, {_STATE} FROM retractions WHERE id IN ({{}})", ids):
            known[row[0]] = _Known(Revision(*row[1:4]), row[4:6], None, retracted=True)
        if expired := {key for key, old in known.items() if old.lifetime[1] <= self._now_ms}:
            self.remove(list(expired))
        return {key: old for key, old in known.items() if key not in expired}

    def _replace(self, latest: Mapping[str, Sighting], known: Mapping[str, _Known]) -> None:
        rows.delete(self._db, [old.row for key, old in known.items() if old.row and key in latest])
        lifetimes = [known[key].lifetime if key in known else self._lifetime for key in latest]
        rows.insert(self._db, list(latest.values()), lifetimes)

    def _delete(self, found: Sequence[tuple[str, int, int]]) -> None:
        rows.delete(self._db, [row[1:] for row in found])
        self._delete_from("crops", (row[0] for row in found))

    def _delete_from(self, table: str, ids: Iterable[str]) -> None:
        self._db.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
