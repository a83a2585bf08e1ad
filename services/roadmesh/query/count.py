"""Distinct vehicles: in all, by kind, and step by step."""

from collections.abc import Iterator
from datetime import UTC

from roadmesh.domain.steps import step_edges
from roadmesh.domain.times import parse_zone
from roadmesh.query import queries
from roadmesh.query.question import Question, Scope, checked_text, search_of
from roadmesh.v1 import query_pb2 as pb


def ask(request: pb.CountRequest) -> Question:
    asked = search_of(request, request.filter)
    zone = parse_zone(checked_text(request.timezone, "time zone")) if request.timezone else UTC
    edges_ms = step_edges(asked.period, request.step, zone) if request.step else []

    def answer(scope: Scope) -> Iterator[pb.CountResponse]:
        if request.split or edges_ms:
            from roadmesh.query.tally import tally

            response = tally(scope, request.split, edges_ms)
        else:
            count = queries.count(scope.store, scope.search)
            response = pb.CountResponse(identified=count.identified, unidentified=count.unidentified)
        response.vehicles = response.identified + response.unidentified
        response.no_data = not (response.vehicles or scope.coverage.message.watched)
        yield response

    return Question(asked, answer, counting=True)
