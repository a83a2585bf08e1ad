import numpy as np

from roadmesh.inference.calibration import calibration_picture


def test_a_seed_always_gives_the_same_picture_and_no_other_seeds():
    first, again, other = (calibration_picture(seed, 96, 64) for seed in (1, 1, 2))
    assert (first.shape, first.dtype) == ((64, 96, 3), np.uint8)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
