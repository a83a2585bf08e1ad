"""The outputs of pipelines' nodes, by stream and lineage."""

from roadmesh.store.results.filing import DisplacedError
from roadmesh.store.results.results import Results
from roadmesh.store.results.rows import Row
from roadmesh.store.results.writer import Writer

__all__ = ["DisplacedError", "Results", "Row", "Writer"]
