"""Keeps each stored sighting's appearance in step with it. Any step may be repeated, by any process."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from roadmesh.config import Config
from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.times import now_ms
from roadmesh.reid.features import Features, decode_crop
from roadmesh.runtime.disk import Disk
from roadmesh.store import Store, feedback
from roadmesh.store.appearances import Appearance, Appearances
from roadmesh.store.journal import Reader
from roadmesh.store.planner import by_bucket, plan
from roadmesh.store.search import Search

_BATCH = 16
_SURVEYED_AT_ONCE = 500
_RENEW_MS = 600_000
_DAY_MS = 86_400_000

logger = logging.getLogger(__name__)


class Embedder:
    """For one thread, but for `is_behind`."""

    def __init__(self, store: Store, config: Config, features: Features) -> None:
        self._store, self._config, self._features = store, config, features
        self._appearances = Appearances(store.shelves)
        self._stale = Reader(self._appearances.stale)
        self._disk = None if config.cassandra else Disk.of(config)

    def work(self) -> Iterator[int]:
        """All that is waiting. After each small batch it gives the number of crops that were embedded."""
        if (done_ms := self._appearances.progress_ms(self._settings)) is None:
            self._appearances.switch_on()
            done_ms = now_ms()
            yield from self._survey()
            self._appearances.note_progress(self._settings, done_ms)
        until_ms = now_ms() + 1
        for time_ms, ids in self._stale.news(done_ms, until_ms, _BATCH):
            yield from map(self._update, chunks(ids, _BATCH))
            self._appearances.note_progress(self._settings, max(time_ms, done_ms))
        if until_ms - done_ms > _RENEW_MS or self.is_behind(until_ms):
            self._appearances.note_progress(self._settings, until_ms)

    def is_behind(self, time_ms: int) -> bool:
        """Whether anything that was stored before then is still waiting, for this process or another."""
        done_ms = self._appearances.progress_ms(self._settings)
        return done_ms is None or any(self._appearances.stale.between(done_ms, time_ms))

    @property
    def is_paused(self) -> bool:
        return bool(self._disk and self._disk.refusal())

    @property
    def _settings(self) -> str:
        return f"{self._features.identity} {self._config.reid.keep_days}"

    def _survey(self) -> Iterator[int]:
        """The newest first, since most searches are for those."""
        everything = Search()
        for bucket, spans in reversed(by_bucket(plan(self._store, everything))):
            ids = [one.id for one in self._store.in_bucket(bucket, spans, everything)]
            for some in chunks(ids, _SURVEYED_AT_ONCE):
                pictured = [id for id, kept in self._store.kept(some).items() if kept.crop]
                yield from map(self._update, chunks(pictured, _BATCH))
                yield 0

    def _update(self, ids: Sequence[str]) -> int:
        """What is written is checked against the store again, so that an erasure meanwhile leaves nothing."""
        embedded, stored = 0, self._appearances.get_many(ids)
        self._appearances.written.note(stored)  # In case a crash came between a write and its note.
        while ids:
            wanted = dict(self._wanted(ids))
            known = {
                id: stored[id].features for id, (new, _) in wanted.items() if _shows_same(stored.get(id), new)
            }
            made = self._made({id: jpeg for id, (_, jpeg) in wanted.items() if id not in known})
            embedded += len(made)
            now = {id: wanted[id][0]._replace(features=features) for id, features in (known | made).items()}
            self._appearances.delete([id for id in ids if id not in now])
            changed = {id: new for id, new in now.items() if new != stored.get(id)}
            self._appearances.put(changed)
            self._appearances.written.note(changed)
            ids, stored = list(changed), changed
        return embedded

    def _made(self, jpegs: Mapping[str, bytes]) -> dict[str, bytes]:
        images = {}
        for id, jpeg in jpegs.items():
            try:
                images[id] = decode_crop(jpeg)
            except InputError as error:
                logger.warning("The crop of sighting %s cannot be read, so it is no candidate: %s", id, error)
        rows = self._features.of_images(list(images.values())).astype(np.float16) if images else ()
        return {id: row.tobytes() for id, row in zip(images, rows, strict=True)}

    def _wanted(self, ids: Iterable[str]) -> Iterator[tuple[str, tuple[Appearance, bytes]]]:
        """Each without its features, and with the JPEG to make them from."""
        for id, kept in self._store.kept(ids).items():
            sighting = self._store.get(id) if kept.crop else None
            if not (sighting and is_vehicle(sighting.label)) or self._config.counts_only(sighting.camera):
                continue
            stored_ms = self._store.first_stored_ms(id) or 0
            expires_ms = min(kept.expires_ms, stored_ms + round(self._config.reid.keep_days * _DAY_MS))
            if expires_ms > now_ms() and (jpeg := feedback.view(self._store, id)):
                appearance = Appearance(
                    backbone=self._features.identity.encode(),
                    picture=hashlib.blake2s(jpeg, digest_size=12).digest(),
                    expires_ms=expires_ms,
                    time_ms=sighting.time_ms,
                    last_seen_ms=sighting.last_seen_ms,
                    lat=sighting.lat,
                    lon=sighting.lon,
                    camera=sighting.camera or "",
                    recording=sighting.recording,
                    features=b"",
                )
                yield id, (appearance, jpeg)


def _shows_same(old: Appearance | None, new: Appearance) -> bool:
    return old is not None and (old.backbone, old.picture) == (new.backbone, new.picture)
