"""A sighting as queries read it."""

from roadmesh.domain.labels import TYPE_OF_LABEL, labels_like
from roadmesh.domain.sighting import Sighting
from roadmesh.watch.observation import Observation, observe

# Imported rows may name a body style, and here as in a search a sedan is a car.
_TYPE_OF_STYLE = {style: label for label in TYPE_OF_LABEL for style in labels_like(label)}


def observed(sighting: Sighting) -> Observation:
    """Its id is its track, so a moving camera's sightings of one vehicle are one object."""
    return observe(
        sighting.track,
        sighting.time_ms,
        _TYPE_OF_STYLE.get(sighting.label or "", sighting.label),
        sighting.confidence,
        None,
        color=sighting.color,
        plate=sighting.plate,
        direction=sighting.direction,
        heading=sighting.heading,
        camera=sighting.camera,
        sighting=sighting.id,
        recording=sighting.recording,
    )
