"""Nearest neighbours among the vectors that a filter allows: Faiss's inverted file, in half precision."""

import math

import numpy as np
from numpy.typing import NDArray

from roadmesh.reid.heads import Vectors

EXACT_UP_TO = 100_000
"""A search compares at least this many of the vectors that its filter allows."""
SCANNED_SHARE = 0.25
SAMPLES_PER_CELL = 40

Slots = NDArray[np.int64]


def cells_for(vectors: int) -> int:
    return 1 if vectors <= EXACT_UP_TO else math.isqrt(vectors)


class VectorIndex:
    """Vectors of length 1, in numbered slots. For one thread at a time."""

    def __init__(self, sample: Vectors, cells: int) -> None:
        """`sample` is (N, K). With one cell it may be empty, and every search is exact."""
        import faiss  # A server that is never asked to re-identify does not load it.

        self._faiss, size = faiss, sample.shape[1]
        centres = np.zeros((1, size), np.float32)
        if cells > 1:
            means = faiss.Kmeans(size, cells, niter=8, spherical=True, min_points_per_centroid=1)
            means.train(sample)
            centres = means.centroids
        self._centres = faiss.IndexFlatIP(size)
        self._centres.add(centres)
        precision, metric = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        self._index = faiss.IndexIVFScalarQuantizer(self._centres, size, cells, precision, metric, False)
        self._index.train(centres)
        self._index.set_direct_map_type(faiss.DirectMap.Hashtable)
        self._cell_of = np.zeros(0, np.int32)

    def add(self, slots: Slots, vectors: Vectors) -> None:
        """The slots must be empty."""
        cells = self._centres.assign(vectors, 1).ravel()
        self._index.add_core(
            len(slots),
            self._faiss.swig_ptr(vectors),
            self._faiss.swig_ptr(slots),
            self._faiss.swig_ptr(cells),
        )
        if slots.max() >= len(self._cell_of):
            self._cell_of = np.resize(self._cell_of, 2 * slots.max() + 1)
        self._cell_of[slots] = cells

    def remove(self, slots: Slots) -> None:
        self._index.remove_ids(self._faiss.IDSelectorArray(slots))

    def vector(self, slot: int) -> Vectors:
        return np.asarray(self._index.reconstruct(slot))

    def nearest(self, vector: Vectors, allowed: NDArray[np.bool_], most: int) -> tuple[Slots, Vectors]:
        """Slots and cosines, the nearest first. `allowed` is by slot.

        The nearest cells are opened until they hold enough that is allowed, however many that takes. With a
        fixed number, a narrow filter would find them empty.
        """
        counts = np.bincount(self._cell_of[np.flatnonzero(allowed)], minlength=self._index.nlist)
        if not (total := int(counts.sum())):
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        _, (order,) = self._centres.search(vector[None], self._index.nlist)
        enough = min(max(EXACT_UP_TO, total * SCANNED_SHARE, most), total)
        opened = int(np.searchsorted(counts[order].cumsum(), enough)) + 1
        bits = np.packbits(allowed, bitorder="little")
        selector = self._faiss.IDSelectorBitmap(bits)
        options = self._faiss.SearchParametersIVF(sel=selector, nprobe=opened)
        (cosines,), (slots,) = self._index.search(vector[None], min(most, total), params=options)
        return slots[slots >= 0], cosines[slots >= 0]
