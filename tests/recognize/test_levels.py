import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from roadmesh.recognize.levels import percentile_along, percentiles


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=3)), st.integers(0, 100))
def test_percentiles_are_those_of_numpy(values, percent):
    assert percentiles(values, [percent]) == pytest.approx([np.percentile(values, percent)])
    assert percentile_along(values, percent, 1) == pytest.approx(np.percentile(values, percent, axis=1))
