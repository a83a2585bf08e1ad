"""Batches that cameras share."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from roadmesh.domain.boxes import Floats, Image
from roadmesh.inference.network import Network


@dataclass(eq=False)
class _Job:
    image: Image
    outputs: Future[tuple[Floats, ...]] = field(default_factory=Future)


class Batching:
    """Gives a network the pictures of all callers, oldest first, in batches of one shape.

    It never waits for a batch to fill: pictures gather while each of the `lanes` is busy with an earlier one.
    """

    def __init__(self, network: Network, lanes: int = 1) -> None:
        self.description, self.batch_size = network.description, network.batch_size
        self._network = network
        self._lanes = ThreadPoolExecutor(lanes, "batch")
        self._waiting: list[_Job] = []
        self._lock = threading.RLock()

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        jobs = [_Job(image) for image in images]
        with self._lock:
            self._waiting += jobs
        try:
            for _ in jobs:
                self._lanes.submit(self._run_oldest)
            return [job.outputs.result() for job in jobs]
        finally:
            self._withdraw(jobs)  # After a failure, nobody wants the rest.

    def _run_oldest(self) -> None:
        with self._lock:
            alike = (job for job in self._waiting if job.image.shape == self._waiting[0].image.shape)
            batch = list(islice(alike, self.batch_size))
            self._withdraw(batch)
        if not batch:
            return
        try:
            results = list(zip(batch, self._network.run([job.image for job in batch]), strict=True))
        except Exception as error:
            for job in batch:
                job.outputs.set_exception(error)
        else:
            for job, outputs in results:
                job.outputs.set_result(outputs)

    def _withdraw(self, jobs: Sequence[_Job]) -> None:
        gone = set(jobs)
        with self._lock:
            self._waiting = [job for job in self._waiting if job not in gone]
