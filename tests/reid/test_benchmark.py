"""What `loadtest reid` relies on."""

import numpy as np

from loadtest.data import photos
from loadtest.reid_vehicles import with_plates
from roadmesh.domain.plates import plate_key
from roadmesh.recognize.photo import plates_in
from tests.support import shared


def test_plates_are_masked_and_their_photographs_are_never_trained_on(default_models):
    shared("plates/labels.csv")
    (photo,) = (one for one in photos() if one.path.name == "eu3.jpg")
    (vehicle,) = with_plates([photo], default_models)
    assert vehicle.for_testing
    read = plates_in(np.ascontiguousarray(vehicle.pictures[0]), default_models, "background")
    assert plate_key(photo.plate) not in {plate_key(one.text) for one in read}
