"""Puts a query in the words that cameras use. An event file may use any."""

from dataclasses import replace

from roadmesh.domain.colors import COLORS, canonical_color
from roadmesh.domain.labels import TYPE_OF_LABEL, labels_like
from roadmesh.watch.language import tree
from roadmesh.watch.language.errors import QueryError, brief, one_of, suggestion
from roadmesh.watch.language.tree import Condition, Query

_VEHICLES = ("car", "truck", "bus", "motorcycle")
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
        **{style: label for label in TYPE_OF_LABEL for style in labels_like(label)},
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
    if meant not in (known := _KNOWN[attribute]):
        other = next((name for name in ("direction", "heading") if _is_a(name, word)), None)
        advice = f"; it is a {other}." if other else suggestion(word, known)
        raise QueryError(f"cameras give no {attribute} {brief(word)!r}{advice} Use {one_of(known)}")
    labels = (*_VEHICLES, meant) if attribute == "label" and meant == "vehicle" else (meant,)
    if attribute != "label" or not on_sightings:
        return frozenset(labels)
    if meant in ("person", "bicycle"):
        raise QueryError(f"only vehicles give sightings; to find a {meant}, use FROM Data_stream")
    # Imported sightings keep the body styles that their readers gave.
    return frozenset[str]().union(*map(labels_like, labels))


def _is_a(attribute: str, word: str) -> bool:
    return _SYNONYMS[attribute].get(word, word) in _KNOWN[attribute]
