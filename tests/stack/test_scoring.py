from loadtest.scoring import Marks, Sample, mark, reported_gaps

EXPECTED = {"A": (0, 3), "B": (10, 13), "C": (20, 23)}


def test_a_gap_is_reported_by_a_record_or_a_new_stream_and_not_by_silence():
    frames = [(0, "a"), (1, "a"), (5, "a"), (30, "a"), (40, "b")]
    samples = [Sample(time_s, stream, False) for time_s, stream in frames] + [Sample(2, "a", True)]
    assert reported_gaps(samples) == [(1, 5), (30, 40)]


def test_missing_and_doubled_plates_are_counted():
    assert mark(EXPECTED, ["A", "C", "C", "C"], [], []) == Marks(["B"], [], ["C", "C"])


def test_a_pass_is_excused_only_by_a_gap_within_an_outage():
    assert mark(EXPECTED, "AC", [(9, 14)], [(8, 15)]) == Marks([], ["B"], [])
    assert mark(EXPECTED, "AC", [(9, 14)], []).lost == ["B"]
    assert mark(EXPECTED, "AC", [], [(8, 15)]).lost == ["B"]
    assert mark(EXPECTED, "A", [(9, 30)], [(8, 15)]) == Marks(["C"], ["B"], [])


def test_a_pass_that_was_well_in_view_beside_a_gap_is_lost():
    assert mark(EXPECTED, "AC", [(11.5, 19)], [(8, 19), (9, 18)]).lost == ["B"]
    assert mark(EXPECTED, "AC", [(10.5, 19)], [(8, 19)]).excused == ["B"]


def test_a_gap_excuses_no_duplicate():
    assert mark(EXPECTED, "ABBC", [(9, 14)], [(8, 15)]).duplicated == ["B"]
