"""Knows a vehicle that has alerted when it comes back under another track, so that it alerts once."""

from collections.abc import Iterable, Sequence

from roadmesh.domain.boxes import Box
from roadmesh.domain.digest import digest
from roadmesh.runtime.state import State
from roadmesh.store.shelves import Shelves
from roadmesh.watch.observation import Observation
from roadmesh.watch.road.geometry import overlap

_SAME_PLACE_IOU = 0.7
_PARKED_MS = 3000
_LAST_READ_MS = 30_000  # A plate that was never sure comes with the final sighting, 20 s after its vehicle.
_UNWATCHED_MS = 600_000  # After longer, another vehicle that looks the same may well have taken the place.
_EARLIER_TRACKS = 50
_HANDED_OVER_S = 86_400


class Stay(State):
    id: str
    """Its first track."""
    track: str
    """Its latest."""
    earlier: list[str] = []
    """Those between, which a query of several objects may still remember."""
    plate: str = ""
    """A key. Hashed, if another stream handed it over."""
    label: str | None = None
    color: str | None = None
    box: Box | None = None
    """Where it has stood since `still_ms`."""
    still_ms: int = 0
    last_ms: int

    @property
    def is_parked(self) -> bool:
        return self.last_ms - self.still_ms >= _PARKED_MS


class Stays(State):
    """Of one stream."""

    stays: list[Stay] = []
    present: list[str] = []
    """The tracks of the last frame."""
    watched_ms: int = 0
    """Its time."""

    def of(self, seen: Observation, last_ms: int, same_ms: int) -> str:
        """The id under which it alerts. It was last seen at `last_ms`."""
        stay = self._with_plate(seen, same_ms) or self._on_track(seen)
        if stay is None:
            self.stays.append(stay := Stay(id=seen.id, track=seen.id, last_ms=last_ms))
            _update(stay, seen, view_moving=False)
        stay.last_ms = max(stay.last_ms, last_ms)
        return stay.id

    def see(self, time_ms: int, frame: Sequence[Observation], view_moving: bool, same_ms: int) -> None:
        """For each frame that is no gap."""
        before, self.present = set(self.present), [seen.id for seen in frame]
        self._watch_again(time_ms)
        if not self.stays:
            return
        self.stays = [stay for stay in self.stays if time_ms - stay.last_ms <= same_ms + _LAST_READ_MS]
        by_track = {stay.track: stay for stay in self.stays}
        for seen in frame:
            stay = by_track.get(seen.id)
            if stay and not _is_same(stay, seen):
                stay.track, stay = "", None
            if seen.plate and not (stay and stay.plate == seen.plate):
                stay = self._with_plate(seen, same_ms) or stay
            elif stay is None and seen.id not in before and not view_moving:
                stay = self._parked_at(seen, same_ms)
            if stay:
                _update(stay, seen, view_moving)

    def hand_over(self, shelves: Shelves, camera: str, stream: str) -> None:
        """For the camera's next stream, as after a restart. Erasing a plate does not look there."""
        hashed = [stay.model_copy(update={"plate": _hashed(stay.plate), "track": ""}) for stay in self.stays]
        handed = Stays(stays=hashed, watched_ms=self.watched_ms)
        shelves.put(_shelf(camera), {stream: handed.dump()}, _HANDED_OVER_S)

    def take_over(self, shelves: Shelves, camera: str, stream: str, time_ms: int, same_ms: int) -> None:
        others = [Stays.load(stored) for id, stored in shelves.scan(_shelf(camera)) if id != stream]
        for other in others:
            other._watch_again(time_ms)
        recent = [stay for other in others for stay in other.stays if 0 <= time_ms - stay.last_ms <= same_ms]
        self.stays = list({stay.id: stay for stay in sorted(recent, key=lambda stay: stay.last_ms)}.values())

    def _watch_again(self, time_ms: int) -> None:
        """An outage, or the backlog of an earlier stream, is no sign that a parked car has left."""
        if _PARKED_MS < (unwatched_ms := time_ms - self.watched_ms) <= _UNWATCHED_MS:
            for stay in self.stays:
                if stay.is_parked:
                    stay.last_ms = min(stay.last_ms + unwatched_ms, time_ms)
        self.watched_ms = time_ms

    def _on_track(self, seen: Observation) -> Stay | None:
        return _first(
            stay
            for stay in self.stays
            if (seen.id in (stay.id, stay.track) or seen.id in stay.earlier) and _is_same(stay, seen)
        )

    def _with_plate(self, seen: Observation, same_ms: int) -> Stay | None:
        plates = (seen.plate, _hashed(seen.plate)) if seen.plate else ()
        return _first(stay for stay in self.stays if stay.plate in plates and _is_recent(stay, seen, same_ms))

    def _parked_at(self, seen: Observation, same_ms: int) -> Stay | None:
        return _first(
            stay
            for stay in self.stays
            if stay.is_parked
            and _is_at(stay, seen)
            and stay.track not in self.present
            and _is_recent(stay, seen, same_ms)
            and stay.label == seen.label
            and (stay.color == seen.color or None in (stay.color, seen.color))
        )


def _update(stay: Stay, seen: Observation, view_moving: bool) -> None:
    if view_moving or not _is_at(stay, seen):
        stay.box, stay.still_ms = _box(seen), seen.tick
    if stay.track not in (seen.id, stay.id, ""):
        stay.earlier = [*stay.earlier, stay.track][-_EARLIER_TRACKS:]
    stay.track, stay.last_ms, stay.label = seen.id, seen.tick, seen.label
    stay.plate, stay.color = seen.plate or stay.plate, seen.color or stay.color


def _is_same(stay: Stay, seen: Observation) -> bool:
    """A track that only took another's place is a different vehicle once its plate says so."""
    if stay.id == seen.id or not (stay.plate and seen.plate):
        return True
    return stay.plate == seen.plate or stay.plate == _hashed(seen.plate)


def _is_recent(stay: Stay, seen: Observation, same_ms: int) -> bool:
    return stay.track == seen.id or seen.tick - stay.last_ms <= same_ms


def _is_at(stay: Stay, seen: Observation) -> bool:
    box = _box(seen)
    return stay.box is not None and box is not None and overlap(stay.box, box) >= _SAME_PLACE_IOU


def _box(seen: Observation) -> Box | None:
    if seen.xmin is None or seen.ymin is None or seen.xmax is None or seen.ymax is None:
        return None
    return seen.xmin, seen.ymin, seen.xmax, seen.ymax


def _first(stays: Iterable[Stay]) -> Stay | None:
    return next(iter(stays), None)


def _hashed(plate: str) -> str:
    return plate if not plate or plate.startswith("#") else f"#{digest('stay', plate)}"


def _shelf(camera: str) -> str:
    return f"standing/1/stays/{digest(camera)}"
