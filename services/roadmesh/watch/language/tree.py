"""What a query means, once it has been parsed and checked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import Literal

Operator = Literal["=", "!=", "<", "<=", ">", ">="]
Constant = str | float
"""Text is in the form that an observation has for the attribute: a plate is its key, a label lower case."""


@dataclass(frozen=True, slots=True)
class Attribute:
    variable: int
    """From 0, in the order of the numbers that the query gives its objects."""
    name: str
    """A key of `observation.KINDS`. A column may also be `box`."""


@dataclass(frozen=True, slots=True)
class Compare:
    """Only numbers have an order. Two objects' zones are equal if they share one."""

    attribute: Attribute
    operator: Operator
    other: Attribute | Constant


@dataclass(frozen=True, slots=True)
class In:
    attribute: Attribute
    values: frozenset[Constant]


@dataclass(frozen=True, slots=True)
class Like:
    attribute: Attribute
    pattern: str
    """As for `fnmatch.fnmatchcase`, which does not backtrack exponentially."""


@dataclass(frozen=True, slots=True)
class Near:
    attribute: Attribute
    other: Attribute | str


@dataclass(frozen=True, slots=True)
class Listed:
    attribute: Attribute
    watchlist: str
    near: bool = False


@dataclass(frozen=True, slots=True)
class IsNull:
    attribute: Attribute


@dataclass(frozen=True, slots=True)
class Not:
    part: "Condition"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Condition", ...]


Premise = Compare | In | Like | Near | Listed | IsNull
"""As in SQL, one that reads an unknown value is neither true nor false, and nor is its negation.

Zones are always known: a premise holds if it does for any of them, `!=` is NOT `=`, and NULL is none.
"""
Condition = Premise | Not | And | Or
ALWAYS = And(())


@dataclass(frozen=True, slots=True)
class Aggregate:
    """Over a window's detections, or sightings, that meet WHERE. Unknown values are left out.

    `COUNT(*)` has no attribute, and `COUNT(Object)` is the count of distinct ids.
    """

    function: Literal["COUNT", "SUM", "AVG", "MIN", "MAX"]
    attribute: Attribute | None
    distinct: bool = False


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    value: Attribute | Aggregate


@dataclass(frozen=True, slots=True)
class Threshold:
    aggregate: Aggregate
    operator: Operator
    number: float


@dataclass(frozen=True, slots=True)
class Clock:
    """What a stream counts time in: frame numbers for an event file, and otherwise milliseconds."""

    ticks_per_s: Fraction
    ticks_per_frame: Fraction

    @classmethod
    def of_file(cls, fps: float) -> "Clock":
        return cls(Fraction(str(fps)), Fraction(1))

    @classmethod
    def of_camera(cls, sample_fps: float) -> "Clock":
        return cls(Fraction(1000), 1000 / Fraction(str(sample_fps)))


@dataclass(frozen=True, slots=True)
class Window:
    amount: Fraction = Fraction(10)
    in_frames: bool = False
    """Otherwise in seconds."""

    def ticks(self, clock: Clock) -> int:
        """Rounded up, since for whole ticks `gap < W` is `gap < ceil(W)`."""
        return math.ceil(self.amount * (clock.ticks_per_frame if self.in_frames else clock.ticks_per_s))


class Form(Enum):
    OBJECT = "one object"
    LIVE = "objects within a window"
    TOGETHER = "objects in one frame"
    """LEFT, RIGHT, ABOVE or BELOW, whose comparison is then part of `where`."""
    SEQ = "objects in sequence"
    RUN = "a run of frames"
    SUMMARY = "totals for each window"


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    form: Form
    on_sightings: bool = False
    variables: int = 1
    where: Condition = ALWAYS
    window: Window = Window()
    order: tuple[int, ...] = ()
    """SEQ's variables, the earliest first."""
    columns: tuple[Column, ...] = ()
    group_by: tuple[Attribute, ...] = ()
    having: tuple[Threshold, ...] = ()
    """All must hold: for a SUMMARY's group, or for the number of detections in each frame of a RUN."""
    limit: int | None = None


def premises(condition: Condition) -> Iterator[Premise]:
    match condition:
        case Not(part):
            yield from premises(part)
        case And(parts) | Or(parts):
            for part in parts:
                yield from premises(part)
        case _:
            yield condition


def attributes(condition: Condition) -> Iterator[Attribute]:
    for premise in premises(condition):
        yield premise.attribute
        if isinstance(premise, Compare | Near) and isinstance(premise.other, Attribute):
            yield premise.other
