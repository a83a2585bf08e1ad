"""A query's text, as it runs on cameras."""

from dataclasses import replace
from fractions import Fraction

from roadmesh.watch.language import tree

_LONGEST_ABSENCE = tree.Window(Fraction(60))


def parsed(text: str) -> tree.Query:
    # Building the grammar would slow the start of every `roadmesh process`, though most have no query.
    from roadmesh.watch.language.cameras import for_cameras
    from roadmesh.watch.language.parser import parse

    return for_cameras(parse(text))


def for_streams(query: tree.Query) -> tree.Query:
    """Without LIMIT, which counts across streams.

    A window of days would make a query of one object remember every vehicle, though no track is away so long.
    """
    is_single = query.form is tree.Form.OBJECT and not query.on_sightings
    return replace(query, limit=None, window=_LONGEST_ABSENCE if is_single else query.window)


def lists_in(query: tree.Query) -> list[tree.Listed]:
    return [premise for premise in tree.premises(query.where) if isinstance(premise, tree.Listed)]


def plates_in(query: tree.Query) -> list[str]:
    """The keys and patterns that it asks for."""
    found: list[object] = []
    for premise in tree.premises(query.where):
        match premise if premise.attribute.name == "plate" else None:
            case tree.Compare(other=value) | tree.Near(other=value) | tree.Like(pattern=value):
                found.append(value)
            case tree.In(values=values):
                found += values
    return sorted({value for value in found if isinstance(value, str)})
