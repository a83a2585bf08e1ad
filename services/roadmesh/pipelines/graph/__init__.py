"""Pipelines as graphs of stages. What is named here imports no model library."""

from roadmesh.pipelines.graph.catalogue import Catalogue
from roadmesh.pipelines.graph.checking import check, inspect, read
from roadmesh.pipelines.graph.document import MAX_BYTES
from roadmesh.pipelines.graph.values import Edge, Fault, Kind, Node, NodeError, Pipeline, PipelineError
from roadmesh.pipelines.graph.vehicles import VEHICLES, VEHICLES_YAML, built_in

__all__ = [
    "MAX_BYTES",
    "VEHICLES",
    "VEHICLES_YAML",
    "Catalogue",
    "Edge",
    "Fault",
    "Kind",
    "Node",
    "NodeError",
    "Pipeline",
    "PipelineError",
    "built_in",
    "check",
    "inspect",
    "read",
]
