"""The stored crossings. They are written in whole sheets, so a replay writes the same again and adds none."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from roadmesh.domain.digest import digest
from roadmesh.domain.period import Period
from roadmesh.domain.sighting import Sighting
from roadmesh.runtime.state import State
from roadmesh.store import Store
from roadmesh.store.rules import Rules
from roadmesh.store.shelves import Place

_MINUTE_MS, _HOUR_MS = 60_000, 3_600_000
_POSITIVE = 10**13  # So that keys before 1970 are in order too.


class Passage(NamedTuple):
    """The crossings of a line in one direction by one kind of object."""

    line: str
    label: str
    rightwards: bool
    times_ms: list[int]


class Sheet(State):
    """The crossings of one minute that one stream settled in one minute, which is nearly always the same."""

    minute_ms: int
    settled_minute_ms: int
    file: str
    """Its recording. Empty for live video."""
    start_ms: int
    """That of the recording."""
    passages: list[Passage] = []
    """Their times are from `minute_ms`."""

    def add(self, line: str, label: str, rightwards: bool, time_ms: int) -> None:
        same = next((one for one in self.passages if one[:3] == (line, label, rightwards)), None)
        if same is None:
            self.passages.append(same := Passage(line, label, rightwards, []))
        same.times_ms.append(time_ms - self.minute_ms)


def minute_of(time_ms: int) -> int:
    return time_ms - time_ms % _MINUTE_MS


class Counts:
    """One camera's."""

    def __init__(self, store: Store, camera: str) -> None:
        self._store, self._camera = store, camera
        self._hours = f"road.hours.{digest(camera)}"

    def put(self, sheets: Collection[Sheet], stream: str) -> None:
        items: dict[Place, bytes] = {}
        directories: dict[Place, bytes] = {}
        for sheet in sheets:
            hour = _hour(sheet.minute_ms)
            key = digest(stream, sheet.file, sheet.minute_ms, sheet.settled_minute_ms)
            items[self._shelf(hour), key] = sheet.dump()
            directories[self._hours, hour] = b"1"
            if sheet.file:
                directories[self._of_file(sheet.file), f"{hour}/{key}"] = b"1"
        # The directories go first, so that no crash leaves a sheet that cannot be found.
        self._store.shelves.put_many(directories, self._store.retention_s)
        self._store.shelves.put_many(items, self._store.retention_s)

    def drop(self, file: str) -> None:
        """What earlier runs made of the recording, whose times may have been different."""
        shelves = self._store.shelves
        hours: dict[str, list[str]] = {}
        for listed, _ in list(shelves.scan(self._of_file(file))):
            hour, _, key = listed.partition("/")
            hours.setdefault(hour, []).append(key)
        for hour, keys in hours.items():
            shelves.delete(self._shelf(hour), keys)
            shelves.delete(self._of_file(file), [f"{hour}/{key}" for key in keys])

    def within(self, period: Period, hidden: Collection[str], rules: Rules) -> Iterator[Passage]:
        """As amendments leave them, and but for those of the `hidden` recordings."""
        own = (one for one in rules.all_amendments() if self._camera in (one.camera, one.filmed_by))
        shift_ms = sum(abs(one.shift_ms) for one in own)
        ends = _hour(period.from_ms - shift_ms), _hour(period.to_ms + shift_ms)
        for hour, _ in list(self._store.shelves.scan(self._hours, *ends)):
            for _, value in list(self._store.shelves.scan(self._shelf(hour))):
                if (sheet := Sheet.load(value)).file in hidden:
                    continue
                is_amended = rules.amendments(self._camera, sheet.file or None)
                for passage in sheet.passages:
                    times = [sheet.minute_ms + offset_ms for offset_ms in passage.times_ms]
                    if is_amended:
                        times = list(self._amended(times, sheet, rules))
                    yield passage._replace(times_ms=[t for t in times if period.from_ms <= t < period.to_ms])

    def _amended(self, times_ms: list[int], sheet: Sheet, rules: Rules) -> Iterator[int]:
        for time_ms in times_ms:
            as_sighting = Sighting(
                id="",
                track="",
                time_ms=time_ms,
                last_seen_ms=time_ms,
                lat=0,
                lon=0,
                camera=self._camera,
                recording=sheet.file,
                offset_ms=time_ms - sheet.start_ms,
                plate=None,
                confidence=None,
            )
            if kept := rules.applied_to(as_sighting):
                yield kept.time_ms

    def _shelf(self, hour: str) -> str:
        return f"road.crossings.{digest(self._camera, hour)}"

    def _of_file(self, file: str) -> str:
        return f"road.file.{digest(self._camera, file)}"


def _hour(time_ms: int) -> str:
    return f"{time_ms // _HOUR_MS + _POSITIVE:014}"
