"""Which queries on frames can be answered from sightings, since frames are not stored."""

from collections.abc import Iterator

from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import is_vehicle
from roadmesh.watch.engine.predicates import OPERATORS
from roadmesh.watch.language import tree
from roadmesh.watch.language.tree import Aggregate, Attribute, Form, Query

_STORED = frozenset({"id", "camera", "label", "color", "direction", "heading", "plate"})
_NEEDS = {"zone": "the zones that objects are in", "confidence": "the confidence of each detection"}


def check_answerable(query: Query) -> None:
    if not query.on_sightings and (missing := next(_missing(query), None)):
        raise InputError(
            f"this query needs {missing}, and history holds only each vehicle's stay, camera, label, colour, "
            "plate and direction; try it on footage with `roadmesh watch --video`"
        )


def holds_for(query: Query, detections: int) -> bool:
    """Whether a frame with so many belongs to a run."""
    return all(OPERATORS[threshold.operator](detections, threshold.number) for threshold in query.having)


def _missing(query: Query) -> Iterator[str]:
    values = [*(column.value for column in query.columns), *(t.aggregate for t in query.having)]
    aggregates = [value for value in values if isinstance(value, Aggregate)]
    read = [*tree.attributes(query.where), *query.group_by, *values, *(a.attribute for a in aggregates)]
    for attribute in read:
        if isinstance(attribute, Attribute) and attribute.name not in _STORED:
            yield _NEEDS.get(attribute.name, "the boxes in each frame")
    if query.form is Form.SUMMARY and not all(aggregate.distinct for aggregate in aggregates):
        yield "the number of detections (COUNT(Object) counts vehicles)"
    if query.form is Form.RUN and holds_for(query, 0):
        yield "the frames in which nothing was seen"
    if any(not is_vehicle(label) for label in _labels_wanted(query.where)):
        yield "people or bicycles"


def _labels_wanted(condition: tree.Condition, wanted: bool = True) -> Iterator[str]:
    match condition:
        case tree.Not(part):
            yield from _labels_wanted(part, not wanted)
        case tree.And(parts) | tree.Or(parts):
            for part in parts:
                yield from _labels_wanted(part, wanted)
        case tree.Compare(Attribute(name="label"), operator, str(label)) if (operator == "=") is wanted:
            yield label
        case tree.In(Attribute(name="label"), labels) if wanted:
            yield from map(str, labels)
