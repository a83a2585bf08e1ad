"""From a query's text to its checked tree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lark import Token

from roadmesh.watch.language import conditions, constants
from roadmesh.watch.language.errors import Fault, Node, QueryError, brief, suggestion
from roadmesh.watch.language.heads import Head, head_of, name_of
from roadmesh.watch.language.limits import MAX_CHARS, MAX_LIMIT
from roadmesh.watch.language.names import Scope, is_object, parts
from roadmesh.watch.language.pasted import cleaned
from roadmesh.watch.language.syntax import syntax_of
from roadmesh.watch.language.tree import Aggregate, Attribute, Column, Form, Listed, Query, Window
from roadmesh.watch.language.windows import window_of

_SOURCES = ("Data_stream", "Sightings")
_DETECTIONS = Aggregate("COUNT", None)
_OBJECTS = Aggregate("COUNT", Attribute(0, "id"), distinct=True)


def parse(text: str) -> Query:
    """Raises QueryError, whose message shows the place."""
    if len(text) > MAX_CHARS:
        raise QueryError(
            f"a query may have up to {MAX_CHARS:,} characters, and this is too long, at {len(text):,}; "
            "put many plates on a watchlist"
        )
    text = cleaned(text)
    try:
        return _query(syntax_of(text))
    except Fault as fault:
        raise fault.shown_in(text) from None


def _query(node: Node) -> Query:
    select, source, *rest = parts(node)
    joins = [clause for clause in rest if clause.data == "join"]
    clauses = _by_name(rest[len(joins) :])
    tested = [parts(clauses[name])[0] for name in ("where", "having") if name in clauses]
    conditions.check_size([*joins, *tested, *select.find_data("call")])
    scope = Scope(select, _is_sightings(source))
    head = head_of(select, scope)
    where, having = (
        list(conditions.terms(parts(clauses[name])[0])) if name in clauses else []
        for name in ("where", "having")
    )
    counts = [term for term in where if conditions.tests_a_total(term)]
    needs = [conditions.condition(term, scope) for term in where if not conditions.tests_a_total(term)]
    several = Form.SEQ if head.order else Form.TOGETHER if head.relations else Form.LIVE
    query = Query(
        form=several if len(scope.numbers) > 1 else Form.OBJECT,
        on_sightings=scope.on_sightings,
        variables=len(scope.numbers),
        where=conditions.all_of([*(_joined(join, scope) for join in joins), *needs, *head.relations]),
        window=window_of(clauses["window"], scope.on_sightings) if "window" in clauses else Window(),
        order=head.order,
        columns=tuple(head.columns),
        limit=_limit(*parts(clauses["limit"])) if "limit" in clauses else None,
    )
    if "foreach" in clauses:
        return _run(query, head, clauses, [*counts, *having], scope)
    if counts:
        raise Fault(
            counts[0],
            "a count in WHERE needs FOREACH_FRAME, to test each frame; to test a window's total, use HAVING",
        )
    if having or "group_by" in clauses or any(isinstance(c.value, Aggregate) for c in head.columns):
        return _summary(query, head, clauses, having, scope)
    return query


def _run(query: Query, head: Head, clauses: Mapping[str, Node], tests: Sequence[Node], scope: Scope) -> Query:
    if scope.on_sightings:
        raise Fault(clauses["foreach"], "sightings have no frames; use FROM Data_stream, or HAVING")
    if query.variables > 1 or "group_by" in clauses:
        raise Fault(clauses["foreach"], "FOREACH_FRAME counts one kind of Object, with no GROUP BY")
    for column, item in head.columns.items():
        if column.value not in (_OBJECTS, _DETECTIONS):
            raise Fault(item, "FOREACH_FRAME goes with SELECT COUNT(Object)")
    if not tests:
        raise Fault(
            clauses["foreach"],
            "FOREACH_FRAME needs a condition such as COUNT(Object) >= 5; "
            "for a count of each frame, write WITHIN_TIME_WINDOW = 1 frame in its place",
        )
    having = []
    for test in tests:
        for threshold in conditions.thresholds(test, scope, _totals(head)):
            if threshold.aggregate not in (_OBJECTS, _DETECTIONS):
                raise Fault(test, "FOREACH_FRAME tests only COUNT(Object)")
            having.append(replace(threshold, aggregate=_DETECTIONS))
    # The match lists its objects, so their number is a column only if it is given a name.
    named = [Column(column.name, _DETECTIONS) for column, item in head.columns.items() if parts(item)[1]]
    return replace(query, form=Form.RUN, having=tuple(having), columns=tuple(named))


def _summary(
    query: Query, head: Head, clauses: Mapping[str, Node], tests: Sequence[Node], scope: Scope
) -> Query:
    if query.variables > 1:
        raise Fault(clauses.get("group_by") or clauses["having"], "totals need a query with one object")
    if head.objects:
        raise Fault(head.objects[0], "totals have no single object; select COUNT(Object), or other totals")
    named = {c.name.casefold(): c.value for c in head.columns if isinstance(c.value, Attribute)}
    groups: dict[Attribute, Node] = {}
    for ref in parts(clauses["group_by"]) if "group_by" in clauses else ():
        alias = named.get(parts(ref)[0].casefold()) if parts(ref)[1:] == [None] else None
        groups[alias if alias and alias.name != "box" else scope.attribute(ref)] = ref
    for column, item in head.columns.items():
        if isinstance(column.value, Attribute) and column.value not in groups:
            raise Fault(
                item, f"{column.value.name} differs within a total; add it to GROUP BY, or leave it out"
            )
    for attribute, ref in groups.items():
        if attribute not in named.values():
            head.add(attribute, name_of(ref, attribute, scope), ref)
    having = tuple(each for test in tests for each in conditions.thresholds(test, scope, _totals(head)))
    return replace(
        query, form=Form.SUMMARY, columns=tuple(head.columns), group_by=tuple(groups), having=having
    )


def _totals(head: Head) -> dict[str, Aggregate]:
    return {c.name.casefold(): c.value for c in head.columns if isinstance(c.value, Aggregate)}


def _by_name(clauses: Sequence[Node]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for clause in clauses:
        if found.setdefault(str(clause.data), clause) is not clause:
            raise Fault(clause, "the query already has this clause")
    return found


def _is_sightings(source: Token) -> bool:
    if source.casefold() not in (name.casefold() for name in _SOURCES):
        meant = suggestion(source, _SOURCES)
        raise Fault(source, f"expected Data_stream or Sightings, but found {brief(source)!r}{meant}")
    return source.casefold() == "sightings"


def _joined(join: Node, scope: Scope) -> Listed:
    name, on = parts(join)
    if on is None:
        if len(scope.numbers) > 1:
            raise Fault(join, "this query has several objects, so say which, as in ON Object[1].plate")
        return conditions.listed(Attribute(0, "plate"), name, False, join)
    ref, sign, other = parts(on)
    if other is not None:
        entry = (constants.name(name).casefold(), "watchlist")
        if parts(ref)[0].casefold() in entry:
            ref, other = other, ref
        word, number, *path = parts(other)
        is_entry = word.casefold() in entry and not number and [p.casefold() for p in path] == ["plate"]
        if not is_entry or is_object(ref) or (sign or "").upper() not in ("=", "==", "NEAR"):
            raise Fault(on, "expected ON Object.plate, or ON Object.plate NEAR")
    return conditions.listed(scope.attribute(ref), name, bool(sign) and sign.type == "NEAR", on)


def _limit(number: Token) -> int:
    limit = constants.number(number, "LIMIT")
    if not (limit.is_integer() and 1 <= limit <= MAX_LIMIT):
        raise Fault(number, f"LIMIT takes a whole number from 1 to {MAX_LIMIT:,}")
    return int(limit)
