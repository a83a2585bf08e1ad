"""What a service asks before it answers the current caller."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from roadmesh.access.audit import AuditLog, Terms
from roadmesh.access.caller import NoPurposeError, before_answering, caller, name_of
from roadmesh.access.claims import Claims
from roadmesh.access.grants import SITE, GrantBook, Snapshot, Source, has_sightings
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError, UnavailableError
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.alerts import audiences
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.pipelines.published import PipelineBook
from roadmesh.store.pipelines.subscriptions import SubscriptionBook
from roadmesh.store.search import Hidden, Search
from roadmesh.store.standing import QueryBook
from roadmesh.store.tasks import TaskShelves
from roadmesh.store.watchlists.heads import Heads

_T = TypeVar("_T")


class Gate:
    """Each refusal is a DeniedError."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._access = config.access
        self.log = AuditLog(store)
        self.grants = GrantBook(store)
        self.claims = Claims(store, config, self.grants)

    def hidden(self) -> Hidden:
        """The sources that the caller may not see."""
        return self._snapshot().hidden_from(caller.get())

    def listed(self, cameras: Mapping[str, _T]) -> dict[str, _T]:
        """Those of the registry's cameras that the caller may know of."""
        who, grants = caller.get(), self._snapshot().cameras
        return {id: camera for id, camera in cameras.items() if grants.get(id, SITE).is_listed_for(who)}

    def lookback_days(self) -> float | None:
        role = name_of(caller.get().role)
        return next((days for name, days in self._access.lookback_days.items() if name == role), None)

    def earliest_ms(self) -> int | None:
        """The caller may not see a sighting that ended before this."""
        days = self.lookback_days()
        return None if days is None else now_ms() - round(days * 86_400_000)

    def narrow(self, search: Search, counting: bool = False) -> Search:
        """The part that the caller may see. A count also leaves out private sources, unless it names one."""
        is_towns = counting and search.camera is None
        hidden, period = self._snapshot().hidden_from(None if is_towns else caller.get()), search.period
        if (earliest_ms := self.earliest_ms()) is not None and period.from_ms < earliest_ms:
            period = replace(period, from_ms=earliest_ms, to_ms=max(period.to_ms, earliest_ms))
        cameras, recordings = search.hidden.cameras, search.hidden.recordings
        return replace(
            search, period=period, hidden=Hidden(hidden.cameras | cameras, hidden.recordings | recordings)
        )

    def may_see(self, sighting: Sighting) -> bool:
        who, grants, earliest_ms = caller.get(), self._snapshot(), self.earliest_ms()
        return (
            (earliest_ms is None or sighting.last_seen_ms >= earliest_ms)
            and grants.cameras.get(sighting.camera or "", SITE).is_seen_by(who)
            and grants.private_recordings.get(sighting.recording, SITE).is_seen_by(who)
        )

    def check_manages(self, camera: str | None = None, recording: str | None = None) -> None:
        """The caller must own the source, or be an admin. Others are not told whether it exists."""
        if (who := caller.get()).is_admin:
            return
        sources = [Source("camera", camera)] if camera else []
        sources += [Source("recording", recording)] if recording else []
        if not sources:
            raise DeniedError("only an admin may do this")
        for source in sources:
            if not (self.grants.get(source) or SITE).is_managed_by(who):
                raise DeniedError(f"only the owner of {source}, or an admin, may do this")

    def claim(
        self, camera: str | None = None, recording: str | None = None, name: str = "", private: bool = False
    ) -> None:
        """Call it before the first sighting can be stored. With a recording, only that is made private."""
        if camera is not None:
            self.claims.camera(camera, private=private and recording is None)
        if recording is not None:
            self.claims.recording(recording, name, private, camera or "")
        if private:
            self.log.append(caller.get(), "claim", {"camera": camera, "recording": recording, "name": name})

    def forget_user(self, name: str) -> None:
        """So that a later user of that name gets nothing of theirs."""
        self.grants.forget_user(name)
        Heads(self._store.shelves).forget_user(name)
        QueryBook(self._store.shelves).forget_user(name)
        TaskShelves(self._store.shelves).forget_user(name)
        PipelineBook(self._store.shelves).forget_user(name)
        SubscriptionBook(self._store.shelves).forget_user(name)
        audiences.forget_user(AlertLog(self._store), name)

    def audit(
        self, action: str, terms: Terms, plates: Sequence[str] = (), needs_purpose: bool = True
    ) -> None:
        """Call it before answering. `plates` are those in the terms, by which they can be erased."""
        who = caller.get()
        if needs_purpose and self._access.purpose_required and not who.purpose:
            self.log.append(who, f"{action} refused", terms, plates)
            raise NoPurposeError(
                "this site records a purpose or case for every search; give one with --purpose, "
                "or in the header `roadmesh-purpose`"
            )
        self.log.append(who, action, terms, plates)

    def _snapshot(self) -> Snapshot:
        grants = self.grants.latest.fresh()
        before_answering.get({}).setdefault(self, partial(self._check_unchanged, grants))
        return grants

    def _check_unchanged(self, first: Snapshot) -> None:
        """A long search could otherwise reach sightings that were claimed, and stored, after it began."""
        who = caller.get()
        if who.is_admin or (latest := self.grants.latest.fresh()).version == first.version:
            return
        before, now = first.hidden_from(who), latest.hidden_from(who)
        sources = [Source("camera", id) for id in now.cameras - before.cameras]
        sources += [Source("recording", id) for id in now.recordings - before.recordings]
        if any(has_sightings(self._store, source) for source in sources):
            raise UnavailableError("what you may see changed while this was being answered; ask again")
