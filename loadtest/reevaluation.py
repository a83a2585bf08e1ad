"""Standing queries the plain way: each query looks at every frame afresh.

It is written from the rules in docs/queries.md, and shares no code with the engine. So it is both what the
engine's answers are tested against, and what its speed is measured against.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

from loadtest.conditions import OPERATORS, Test, split
from roadmesh.watch.language.tree import Aggregate, Attribute, Clock, Form, Query
from roadmesh.watch.observation import Lists, Match, Observation

Frame = tuple[int, Sequence[Observation]]


class Reevaluation:
    """Give it every frame of an event file, the empty ones too."""

    def __init__(self, queries: Mapping[str, Query], fps: float, lists: Lists | None = None) -> None:
        self._forms = [_FORMS[query.form](key, query, fps, lists) for key, query in queries.items()]

    def frame(self, frame: int, rows: Sequence[Observation]) -> list[Match]:
        detections = list({row.id: row for row in rows}.values())
        matches = []
        for form in self._forms:
            if form.left:
                matches += form.limited(form.judge(frame, rows, detections))
        return matches

    def finish(self) -> list[Match]:
        return [match for form in self._forms for match in form.limited(form.finish())]


def every_frame(frames: Iterable[Frame]) -> Iterator[Frame]:
    """From the first to the last, with an empty one wherever a number is missing."""
    following = None
    for frame, rows in frames:
        for empty in range(frame if following is None else following, frame):
            yield empty, ()
        yield frame, rows
        following = frame + 1


class _Form:
    def __init__(self, key: str, query: Query, fps: float, lists: Lists | None) -> None:
        self.key, self.query = key, query
        self.window = query.window.ticks(Clock.of_file(fps))
        self.own, self.relations = split(query, lists)
        self.left = math.inf if query.limit is None else query.limit
        self.begin()

    def begin(self) -> None:
        raise NotImplementedError

    def judge(
        self, frame: int, rows: Sequence[Observation], detections: Sequence[Observation]
    ) -> list[Match]:
        """An id's detection is the last of its rows."""
        raise NotImplementedError

    def finish(self) -> list[Match]:
        return []

    def limited(self, matches: list[Match]) -> list[Match]:
        if len(matches) > self.left:
            del matches[int(self.left) :]
        self.left -= len(matches)
        return matches

    def meeting(self, rows: Sequence[Observation]) -> Sequence[Observation]:
        for test in self.own[0]:
            rows = [row for row in rows if test(row)]
        return rows


@dataclass(eq=False, slots=True)
class _Object:
    latest: Observation
    frame: int


class _Combinations(_Form):
    """One object, several that are live, or several in one frame."""

    def begin(self) -> None:
        self.live: dict[str, _Object] = {}
        self.reported: set[tuple[_Object, ...]] = set()

    def judge(
        self, frame: int, rows: Sequence[Observation], detections: Sequence[Observation]
    ) -> list[Match]:
        detected = self.follow(frame, detections)
        pool = list(self.live.values()) if self.query.form is Form.LIVE else detected
        return self.report(frame, product(*(_passing(pool, tests) for tests in self.own)))

    def follow(self, frame: int, detections: Sequence[Observation]) -> list[_Object]:
        """`live` is in the order of last detection, so those that have expired come first."""
        live, detected = self.live, []
        while live and (oldest := next(iter(live.values()))).frame <= frame - self.window:
            del live[oldest.latest.id]
        for detection in detections:
            known = live.pop(detection.id, None)
            one = live[detection.id] = known or _Object(detection, frame)
            one.latest, one.frame = detection, frame
            detected.append(one)
        return detected

    def report(self, frame: int, combinations: Iterable[tuple[_Object, ...]]) -> list[Match]:
        matches, reported = [], self.reported
        for objects in combinations:
            if objects in reported or len(set(objects)) < len(objects):
                continue
            latest = [one.latest for one in objects]
            for test in self.relations:
                if not test(latest):
                    break
            else:
                reported.add(objects)
                matches.append(Match(self.key, frame, latest))
        return matches


def _passing(objects: list[_Object], tests: Sequence[Test]) -> list[_Object]:
    for test in tests:
        objects = [one for one in objects if test(one.latest)]
    return objects


class _Sequence(_Combinations):
    def begin(self) -> None:
        super().begin()
        self.first_met: list[dict[_Object, int]] = [{} for _ in self.own]

    def judge(
        self, frame: int, rows: Sequence[Observation], detections: Sequence[Observation]
    ) -> list[Match]:
        detected, order, met = self.follow(frame, detections), self.query.order, self.first_met
        fresh = []
        for tests, frames in zip(self.own, met, strict=True):
            fresh.append(_passing([one for one in detected if one not in frames], tests))
            frames.update(dict.fromkeys(fresh[-1], frame))
        if not fresh[order[-1]]:
            return []
        since, live = frame - self.window, self.live.values()
        pools = [[one for one in live if frames.get(one, since) > since] for frames in met]
        pools[order[-1]] = fresh[order[-1]]
        rising = (
            objects
            for objects in product(*pools)
            if all(met[a][objects[a]] < met[b][objects[b]] for a, b in pairwise(order))
        )
        return self.report(frame, rising)


class _Run(_Form):
    def begin(self) -> None:
        self.length = 0

    def judge(
        self, frame: int, rows: Sequence[Observation], detections: Sequence[Observation]
    ) -> list[Match]:
        counted = self.meeting(rows)
        holds = all(OPERATORS[one.operator](len(counted), one.number) for one in self.query.having)
        self.length = self.length + 1 if holds else 0
        if self.length < self.window:
            return []
        self.length = 0
        return [Match(self.key, frame, counted, {c.name: len(counted) for c in self.query.columns} or None)]


class _Summary(_Form):
    def begin(self) -> None:
        self.members: list[Observation] = []
        self.last_frame = 0

    def judge(
        self, frame: int, rows: Sequence[Observation], detections: Sequence[Observation]
    ) -> list[Match]:
        self.members += self.meeting(rows)
        self.last_frame = (frame // self.window + 1) * self.window - 1
        return self.finish() if frame == self.last_frame else []

    def finish(self) -> list[Match]:
        groups = defaultdict(list)
        for row in self.members:
            for key in product(*(_values(row, one.name) or [None] for one in self.query.group_by)):
                groups[key].append(row)
        self.members = []
        return [
            Match(self.key, self.last_frame, (), self._columns(key, rows))
            for key, rows in groups.items()
            if all(
                (total := _total(one.aggregate, rows)) is not None
                and OPERATORS[one.operator](total, one.number)
                for one in self.query.having
            )
        ]

    def _columns(self, key: tuple[Any, ...], rows: Sequence[Observation]) -> dict[str, Any]:
        """A plate is shown as it was first read."""
        labels = dict(zip(self.query.group_by, key, strict=True)) | {
            Attribute(0, "plate"): rows[0].plate_text
        }
        return {
            c.name: _total(c.value, rows) if isinstance(c.value, Aggregate) else labels[c.value]
            for c in self.query.columns
        }


def _values(row: Observation, name: str) -> list[Any]:
    """Those that are known. Only of zones can there be several."""
    value = getattr(row, name)
    return list(value) if name == "zone" else [] if value is None else [value]


def _total(aggregate: Aggregate, rows: Sequence[Observation]) -> Any:
    if aggregate.attribute is None:
        return len(rows)
    values = [value for row in rows for value in _values(row, aggregate.attribute.name)]
    if aggregate.distinct:
        values = list(set(values))
    if aggregate.function == "COUNT":
        return len(values)
    if not values:
        return None
    if aggregate.function in ("MIN", "MAX"):
        return min(values) if aggregate.function == "MIN" else max(values)
    return sum(values) / (len(values) if aggregate.function == "AVG" else 1)


_FORMS: dict[Form, type[_Form]] = {
    **dict.fromkeys((Form.OBJECT, Form.LIVE, Form.TOGETHER), _Combinations),
    Form.SEQ: _Sequence,
    Form.RUN: _Run,
    Form.SUMMARY: _Summary,
}
