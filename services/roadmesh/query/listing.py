"""Sightings in an area, and a plate's trajectory."""

from collections.abc import Iterator
from dataclasses import replace

from roadmesh.query import queries
from roadmesh.query.doubts import moves, too_fast_doubt, with_usual
from roadmesh.query.question import Question, Scope, checked_key, checked_text, search_of
from roadmesh.rpc.messages import pages, to_sighting
from roadmesh.v1 import query_pb2 as pb


def ask_sightings(request: pb.SightingsRequest) -> Question:
    camera = checked_text(request.camera, "camera") if request.HasField("camera") else None

    def answer(scope: Scope) -> Iterator[pb.SightingsResponse]:
        for page in pages(queries.sightings(scope.store, scope.search)):
            yield pb.SightingsResponse(sightings=map(to_sighting, page))

    return Question(replace(search_of(request), camera=camera), answer)


def ask_trajectory(request: pb.TrajectoryRequest) -> Question:
    key = checked_key(request.plate)

    def answer(scope: Scope) -> Iterator[pb.TrajectoryResponse]:
        usual, sightings = with_usual(scope.store.of_plate(key, scope.search))
        for page in pages(moves(sightings)):
            response = pb.TrajectoryResponse(sightings=(to_sighting(move.second) for move in page))
            for move in page:
                response.doubts.extend(usual.doubts(move.second))
                if move.is_too_fast():
                    response.doubts.append(too_fast_doubt(move))
            yield response

    return Question(search_of(request), answer, plate=request.plate)
