"""Which alerts the fault drill must raise, worked out without the watch service, and marks for them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from roadmesh.client.alerts import Alert
from roadmesh.domain.plates import plate_key
from roadmesh.v1 import records_pb2 as pb

WINDOW_S = 15
WATCHLIST, EACH, PAIRS = "wanted", "each", "pairs"
QUERIES = {
    EACH: "SELECT Object FROM Data_stream WHERE Object.plate IS NOT NULL",
    # The first of a pair has mostly left the picture, so only a checkpoint still knows of it.
    PAIRS: "SELECT SEQ(Object[1], Object[2]) FROM Data_stream"
    f" WHERE Object[1].plate IS NOT NULL AND Object[2].plate IS NOT NULL WITHIN_TIME_WINDOW = {WINDOW_S} s",
}


class Event(NamedTuple):
    """What an alert is about. Two alerts about one event are a double, whatever their ids."""

    name: str
    camera: str | None
    plates: tuple[str, ...]


@dataclass(frozen=True)
class AlertMarks:
    lost: Counter[Event]
    duplicated: Counter[Event]
    wrong: Counter[Event]
    """Raised for what never happened."""


class Due:
    """Follows the `objects` topic."""

    def __init__(self, listed: Collection[str]) -> None:
        """`listed` has the plate keys of the watchlist."""
        self.listed = listed
        self._hits: set[Event] = set()
        self._first_ms: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        """By camera and stream: when each track first had a plate."""
        self._plates: dict[str, str] = {}

    def take(self, camera: str, stream: str, record: pb.ObjectsRecord) -> None:
        for one in record.objects:
            if one.plate:
                self._first_ms[camera, stream].setdefault(one.id, record.time_ms)
                self._plates.setdefault(one.id, plate_key(one.plate))
                self.saw(camera, one.plate)
        for revision in record.sightings:
            if revision.state != revision.STATE_RETRACTED:
                self.saw(camera, revision.plate)

    def saw(self, camera: str, plate: str) -> None:
        if (key := plate_key(plate)) in self.listed:
            self._hits.add(Event(WATCHLIST, camera, (key,)))

    def events(self) -> set[Event]:
        due = set(self._hits)
        for (camera, _), first_ms in self._first_ms.items():
            read = [(self._plates[track], time_ms) for track, time_ms in first_ms.items()]
            due |= {Event(EACH, camera, (plate,)) for plate, _ in read}
            due |= {
                Event(PAIRS, camera, (a, b))
                for (a, a_ms), (b, b_ms) in combinations(read, 2)
                if a != b and 0 < b_ms - a_ms < WINDOW_S * 1000
            }
        return due

    def event_of(self, alert: Alert) -> Event:
        plates = [plate_key(hit.plate) for hit in alert.hits]
        plates = plates or [self._plates.get(one.id, one.id) for one in alert.objects]
        return Event(alert.name, alert.camera, tuple(plates))


def mark_alerts(due: Collection[Event], raised: Sequence[Event]) -> AlertMarks:
    counts = Counter(raised)
    return AlertMarks(
        lost=Counter(event for event in due if not counts[event]),
        duplicated=counts - Counter(set(raised)),
        wrong=Counter(event for event in counts if event not in due),
    )


def anywhere(marks: Iterable[Counter[Event]]) -> Counter[Event]:
    """One that is lost from the log is lost from all that follows it, and counts once."""
    worst = Counter[Event]()
    for each in marks:
        worst |= each
    return worst
