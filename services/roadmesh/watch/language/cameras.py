"""Puts a query in the words that cameras use. An event file may use any."""

from dataclasses import replace

from roadmesh.domain.colors import COLORS, canonical_color
from roadmesh.domain.labels import TYPE_OF_LABEL, is_vehicle, labels_like
from roadmesh.watch.language import tree
from roadmesh.watch.language.errors import QueryError, brief, nearest, one_of, suggestion
from roadmesh.watch.language.tree import Condition, Query

_VEHICLES = ("car", "truck", "bus", "motorcycle", "vehicle")
_LABEL_OF_STYLE = {style: label for label in _VEHICLES for style in labels_like(label)}
_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_POINTS = ("n", "ne", "e", "se", "s", "sw", "w", "nw")
_KNOWN = {
    "label": tuple(TYPE_OF_LABEL),
    "color": COLORS,
    "direction": ("left", "right", "towards", "away", "stationary"),
    "heading": _POINTS,
}
_SYNONYMS = {
    "label": {
        **{"lorry": "truck", "motorbike": "motorcycle"},
        **{"pedestrian": "person", "people": "person", "bike": "bicycle", "cyclist": "bicycle"},
    },
    "direction": {"toward": "towards"},
    "heading": dict(zip(_COMPASS, _POINTS, strict=True)),
}


def for_cameras(query: Query) -> Query:
    """Raises QueryError for a word that no camera gives, as the query would wait for it for ever."""
    return replace(query, where=_translated(query.where, query.on_sightings))


def _translated(condition: Condition, on_sightings: bool) -> Condition:
    match condition:
        case tree.And(parts) | tree.Or(parts):
            return type(condition)(tuple(_translated(part, on_sightings) for part in parts))
        case tree.Not(part):
            return tree.Not(_translated(part, on_sightings))
        case tree.In(attribute, values) if attribute.name in _KNOWN:
            words = (_words(attribute.name, str(value), on_sightings) for value in sorted(values))
            return tree.In(attribute, frozenset[str]().union(*words))
        case tree.Compare(attribute, operator, str(value)) if attribute.name in _KNOWN:
            if len(meant := _words(attribute.name, value, on_sightings)) == 1:
                return tree.Compare(attribute, operator, *meant)
            return tree.In(attribute, meant) if operator == "=" else tree.Not(tree.In(attribute, meant))
        case tree.Compare(tree.Attribute(_, "confidence"), _, float(value)) if value > 1:
            raise QueryError(f"confidence runs from 0 to 1, and the query compares it with {value:g}")
    return condition


def _words(attribute: str, word: str, on_sightings: bool) -> frozenset[str]:
    plain = word.replace("-", "").replace(" ", "") if attribute == "heading" else word
    meant = canonical_color(word) if attribute == "color" else _SYNONYMS[attribute].get(plain, plain)
    if attribute == "label" and on_sightings:
        return _sighted(meant or word)
    if meant not in _KNOWN[attribute]:
        raise _unknown(attribute, word)
    return frozenset(_VEHICLES if meant == "vehicle" else [meant])


def _sighted(label: str) -> frozenset[str]:
    """Imported sightings keep the labels that their readers gave, so only a likely slip is refused."""
    if not is_vehicle(label):
        raise QueryError(f"only vehicles give sightings; to find a {label}, use FROM Data_stream")
    if label not in (*TYPE_OF_LABEL, *_LABEL_OF_STYLE) and nearest(label, _VEHICLES, cutoff=0.75):
        raise _unknown("label", label)
    return frozenset[str]().union(*map(labels_like, _VEHICLES if label == "vehicle" else [label]))


def _unknown(attribute: str, word: str) -> QueryError:
    known, advice = _KNOWN[attribute], suggestion(word, _KNOWN[attribute])
    if attribute == "label" and word in _LABEL_OF_STYLE:
        advice = f"; they call it a {_LABEL_OF_STYLE[word]}."
    for other in ("direction", "heading"):
        if _SYNONYMS[other].get(word, word) in _KNOWN[other]:
            advice = f"; it is a {other}."
    return QueryError(f"cameras give no {attribute} {brief(word)!r}{advice} Use {one_of(known)}")
