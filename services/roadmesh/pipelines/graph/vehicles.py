"""The built-in pipeline, which makes the site's searchable sightings."""

from functools import cache

from roadmesh.config import Config
from roadmesh.pipelines.graph.catalogue import Catalogue
from roadmesh.pipelines.graph.checking import check
from roadmesh.pipelines.graph.values import Pipeline

VEHICLES = "vehicles"
VEHICLES_YAML = f"""\
name: {VEHICLES}
description: Finds and follows vehicles, and reads their plates, colours, types and directions.
nodes:
  decode:
  detect:
    inputs: [decode]
  track:
    inputs: [detect]
  recognize:
    inputs: [decode, detect, track]
"""


@cache
def built_in() -> Pipeline:
    """It sets no parameter, and so takes them all from each site's configuration."""
    return check(VEHICLES_YAML, Catalogue(Config()))
