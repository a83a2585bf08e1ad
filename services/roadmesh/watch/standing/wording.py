"""Matches, hits and faults as alerts."""

from collections.abc import Sequence

from roadmesh.domain.digest import digest
from roadmesh.domain.plurals import counted
from roadmesh.v1.alerts_pb2 import Alert, Hit
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.language.tree import Form, Query
from roadmesh.watch.lists.index import Watchlists
from roadmesh.watch.messages import to_object, to_values
from roadmesh.watch.observation import Match, Observation
from roadmesh.watch.standing.roster import Running
from roadmesh.watch.standing.texts import lists_in


def match_alert(id: str, running: Running, match: Match, camera: str, lists: Watchlists) -> Alert:
    query, stored = running.query, running.stored
    hits = {
        hit.SerializeToString(): hit
        for listed in (lists_in(query) if query.form is not Form.RUN else ())
        for seen in match.objects[listed.attribute.variable :][:1]
        for hit in (lists.hits_in(listed.watchlist, seen.plate, listed.near) if seen.plate else ())
    }
    return Alert(
        id=id,
        kind=Alert.KIND_QUERY,
        name=stored.name,
        summary=_summary(query, match, camera),
        time_ms=match.tick,
        camera=camera,
        objects=map(to_object, match.objects),
        values=to_values(query, match),
        hits=hits.values(),
        audience=stored.audience,
    )


def hit_alert(id: str, watchlist: Watchlist, hits: Sequence[Hit], seen: Observation) -> Alert:
    relation = f"is one character from {hits[0].plate} on" if hits[0].near else "is on"
    return Alert(
        id=id,
        kind=Alert.KIND_WATCHLIST,
        name=watchlist.name,
        summary=_sentence(f"{_described(seen)} at {seen.camera} {relation} the watchlist {watchlist.name}"),
        time_ms=seen.tick,
        camera=seen.camera,
        objects=[to_object(seen)],
        hits=hits,
        audience=watchlist.audience,
    )


def fault_alert(stored: StandingQuery, time_ms: int, what: str, *occasion: object) -> Alert:
    """There is one for each query and occasion."""
    return Alert(
        id=digest("fault", stored.id, *occasion),
        kind=Alert.KIND_FAULT,
        name=stored.name,
        summary=f"The query {stored.name} {what}.",
        time_ms=time_ms,
        audience=stored.audience,
    )


def _summary(query: Query, match: Match, camera: str) -> str:
    place = f" at {camera}" if camera else ""
    if query.form is Form.SUMMARY:
        totals = (f"{name} {_value(value)}" for name, value in (match.totals or {}).items())
        return f"Totals{place}: {', '.join(totals)}."
    if query.form is Form.RUN:
        return _sentence(f"{counted(len(match.objects), 'object')}{place} at the end of the run of frames")
    objects = [match.objects[variable] for variable in query.order] or match.objects
    link = ", then " if query.order else " and "
    if len({seen.camera for seen in objects}) > 1:
        return _sentence(link.join(f"{_described(seen)} at {seen.camera}" for seen in objects))
    return _sentence(link.join(map(_described, objects)) + place)


def _described(seen: Observation) -> str:
    return " ".join(filter(None, (seen.color, seen.label or "vehicle", seen.plate_text)))


def _value(value: object) -> str:
    return "unknown" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
