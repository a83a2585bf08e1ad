"""Which stages, versions and models worked on a stream. A lineage is only their hash.

The notes say nothing of any vehicle, and never expire, since a hold keeps sightings for ever.
"""

import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel

from roadmesh.domain.digest import digest
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.runtime.log import Run
from roadmesh.runtime.stage import Stage
from roadmesh.store import Store


class StageNote(BaseModel):
    stage: str
    version: int
    parameters: dict[str, Any]
    roadmesh: str
    lineage: str
    inputs: list[str]
    """Their lineages."""
    since_ms: int
    """By the wall clock."""


def note(store: Store, run: Run, stages: Sequence[Stage], since_ms: int | None = None) -> None:
    """Call it as these stages begin, or resume, the run."""
    latest, new = {one.stage: one for one in _notes(store, run.stream)}, {}
    for stage in (stage for stage in stages if stage.outputs):
        own = StageNote(
            stage=stage.name,
            version=stage.version,
            parameters=json.loads(json.dumps(dict(stage.parameters()))),
            roadmesh=version("roadmesh"),
            lineage=run.lineages[stage.outputs[0].data_name],
            inputs=[run.lineages[topic.data_name] for topic in stage.inputs],
            since_ms=since_ms or now_ms(),
        )
        if not (old := latest.get(own.stage)) or (old.lineage, old.roadmesh) != (own.lineage, own.roadmesh):
            new[f"{own.since_ms:015}/{own.stage}"] = own.model_dump_json().encode()
    if new:
        store.shelves.put(_shelf(run.stream), new)


def of_sighting(store: Store, sighting: Sighting) -> list[StageNote]:
    """In data-flow order. Empty where nothing was noted."""
    notes = _notes(store, sighting.stream)
    by_lineage = {one.lineage: one for one in reversed(notes)}
    chain: dict[str, StageNote] = {}

    def follow(lineage: str) -> None:
        if (own := by_lineage.get(lineage)) and own.stage not in chain:
            for source in own.inputs:
                follow(source)
            chain[own.stage] = own

    follow(sighting.lineage)
    if not sighting.source:
        # A live stream outlasts upgrades and new settings, and on Kafka its lineage stays as it began.
        made_ms = store.first_stored_ms(sighting.id) or sighting.time_ms
        for later in notes:
            if later.stage in chain and chain[later.stage].since_ms < later.since_ms <= made_ms:
                chain[later.stage] = later
    return list(chain.values())


def _notes(store: Store, stream: str) -> list[StageNote]:
    """Oldest first."""
    return [StageNote.model_validate_json(value) for _, value in store.shelves.scan(_shelf(stream))]


def _shelf(stream: str) -> str:
    return f"provenance/1/{digest(stream)}"
