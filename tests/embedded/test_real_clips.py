"""Real footage through the default models. The expected plates and counts are model-labelled."""

import pytest

from loadtest.harness import process
from roadmesh.domain.plates import plate_key
from tests.support import shared


@pytest.fixture
def sightings(default_models):
    return lambda name: process(shared(f"video/{name}.mp4"), default_models)[0]


def keys(sightings):
    return sorted(plate_key(sighting.plate) for sighting in sightings if sighting.plate)


@pytest.mark.parametrize(
    ("clip", "plates"),
    [
        ("plate-es-roadside", ["1741GWY"]),
        ("plate-uk-roundabout", ["LS15EBC"]),
        ("plate-fr-dashcam-rain", ["EJ728LY", "FG173ZW", "FL124XR", "FL920KF"]),
    ],
)
def test_each_legible_plate_gives_one_sighting_and_none_is_invented(sightings, clip, plates):
    # That one is real, but only 50 pixels wide.
    assert [key for key in keys(sightings(clip)) if key != "DS749ZA"] == plates
