"""Hands imported rows to IndexService."""

from collections.abc import Iterable

from roadmesh import rpc
from roadmesh.index.rows import Row, Source, Stored
from roadmesh.rpc.messages import pages
from roadmesh.v1 import index_pb2 as pb
from roadmesh.v1.index_pb2_grpc import IndexServiceStub


def send_rows(index: IndexServiceStub, private: bool, rows: Iterable[Row], source: Source) -> Stored:
    requests = (
        pb.ImportRequest(
            rows=[pb.ImportRequest.Row(**row._asdict()) for row in page],
            source=source.name,
            sha256=source.sha256,
            private=private,
        )
        for page in pages(rows)
    )
    reply = rpc.upload(index.Import, requests)
    return Stored(reply.imported, reply.duplicates, reply.not_vehicles)
