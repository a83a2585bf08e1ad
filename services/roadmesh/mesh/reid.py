"""Wires up re-identification. Until it is used, or switched on, no model is loaded and nothing is stored."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from roadmesh.mesh.parts import Parts
from roadmesh.store.appearances import Appearances

if TYPE_CHECKING:
    from roadmesh.config import Config
    from roadmesh.inference.models import Models
    from roadmesh.v1.reid_pb2 import PicturedVehicle

_EVERY_S = 1.0


def servicers(parts: Parts, names: Sequence[str]) -> Iterator[object]:
    """It starts the work too, with which the servicer shares the index."""
    if "reid" not in names:
        return
    from roadmesh.reid.features import Features
    from roadmesh.reid.service import ReidService
    from roadmesh.reid.upkeep import Continuous
    from roadmesh.store.lease import Lease

    config, store = parts.config, parts.store
    upkeep = Continuous(store, config, Features(parts.models), parts.closing)
    if config.reid.enabled is False or config.count_only:
        parts.start("deleting appearances", lambda *_: Appearances(store.shelves).switch_off())
    else:
        parts.repeat("making appearances", partial(upkeep.embed, Lease(store.shelves, "reid").hold), _EVERY_S)
        parts.repeat("the index of appearances", upkeep.follow, _EVERY_S)
    yield ReidService(store, config, upkeep, partial(_vehicles_in, config, parts.models))


def _vehicles_in(config: "Config", models: "Models", file: bytes) -> list["PicturedVehicle"]:
    from roadmesh.embedded.pictured import vehicles_in

    return vehicles_in(file, config, models)
