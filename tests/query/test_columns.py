from itertools import accumulate, groupby
from operator import itemgetter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.query.columns import Rows, firsts, in_order, running_max


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(-(2**60), 2**60)), min_size=1))
def test_running_maximum_starts_afresh_with_each_run_however_large_the_values(pairs):
    runs, values = np.array(pairs).T
    expected = [
        n for _, run in groupby(pairs, itemgetter(0)) for n in accumulate(map(itemgetter(1), run), max)
    ]
    assert running_max(values, firsts(runs)).tolist() == expected


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 5, st.just(0)), min_size=1))
def test_sightings_that_begin_together_have_one_order(values):
    rows = Rows(*np.array(values).T)
    assert [values[n] for n in in_order(rows, rows.vehicle)] == sorted(values)
