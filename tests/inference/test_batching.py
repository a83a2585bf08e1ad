import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.inference.batching import Batching


class Gated:
    """Answers with each picture's value, once the gate is open. It fails on 13."""

    description, batch_size = "gated", 3

    def __init__(self):
        self.gate, self.batches = threading.Event(), []

    def run(self, images):
        self.batches.append([int(image.max()) for image in images])
        self.gate.wait()
        if 13 in self.batches[-1]:
            raise UnavailableError("unlucky")
        return [(value,) for value in self.batches[-1]]


def pictures(*values):
    """Odd ones have another shape."""
    return [np.full((2, 2 + value % 2, 3), value, np.uint8) for value in values]


def call_in_turn(*calls):
    """The batches and each caller's future, where all arrive while the first call is being run."""
    network = Gated()
    batching, futures = Batching(network), []
    with ThreadPoolExecutor(len(calls)) as callers:
        for count, values in enumerate(calls, 1):
            futures.append(callers.submit(batching.run, pictures(*values)))
            while not network.batches or len(batching._waiting) < sum(map(len, calls[1:count])):
                time.sleep(0.001)
        network.gate.set()
    return network.batches, futures


def test_pictures_that_wait_share_batches_of_one_shape_oldest_first():
    calls = [0], [1, 2], [4, 3], [6, 8]
    batches, futures = call_in_turn(*calls)
    assert batches == [[0], [1, 3], [2, 4, 6], [8]]
    assert [future.result() for future in futures] == [[(value,) for value in call] for call in calls]


def test_a_failure_reaches_the_callers_in_its_batch_and_no_others():
    _, (_, unlucky, beside, apart) = call_in_turn([0], [13], [1], [2])
    for future in (unlucky, beside):
        with pytest.raises(UnavailableError, match="unlucky"):
            future.result()
    assert apart.result() == [(2,)]
