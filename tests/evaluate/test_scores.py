import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.domain.boxes import Detection
from roadmesh.evaluate.labels import Truth
from roadmesh.evaluate.report import Trial, is_best
from roadmesh.evaluate.scores import average_precision, count_accuracy, plate_scores

LEFT, RIGHT, NOWHERE = (0, 0, 50, 50), (100, 0, 150, 50), (300, 0, 350, 50)


def car(box, confidence=0.9):
    return Detection("car", confidence, box)


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ([], 0),
        ([car(LEFT), car(RIGHT)], 1),
        ([car(LEFT), car(LEFT, 0.8)], 0.5),
        ([car(LEFT), car(NOWHERE, 0.8), car(RIGHT, 0.7)], (1 + 2 / 3) / 2),
        ([car(LEFT), car(RIGHT), car(NOWHERE)], 2 / 3),
        ([car(LEFT), car(RIGHT), Detection("person", 1, NOWHERE), car((300, 0, 350, 20), 1)], 1),
    ],
)
def test_average_precision(found, expected):
    assert average_precision([found], [Truth(boxes=[LEFT, RIGHT])]) == pytest.approx(expected)


def test_a_detection_in_an_ignored_region_counts_neither_way():
    assert average_precision([[car(NOWHERE, 1), car(LEFT)]], [Truth([LEFT], [NOWHERE])]) == 1


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from([0.3, 0.6, 0.9])), max_size=6))
def test_average_precision_is_a_share_that_a_false_detection_never_raises(placed):
    found, truth = [car((x, 0, x + 50, 50), sure) for x, sure in placed], [Truth(boxes=[LEFT, RIGHT])]
    score = average_precision([found], truth)
    assert 0 <= average_precision([[*found, car(NOWHERE, 0.6)]], truth) <= score <= 1


def test_a_plate_is_right_once_and_only_in_its_own_file():
    truths = [Truth(plates=["AB10"]), Truth(plates=["CD2"])]
    assert plate_scores([["ab-1o", "AB10", "CD2"], []], truths) == pytest.approx((0.4, 1 / 3, 0.5))


def test_errors_in_counts_do_not_cancel():
    assert count_accuracy([6, 4], [Truth(vehicles=5), Truth(vehicles=5)]) == pytest.approx(0.8)


def test_the_best_are_those_that_no_other_beats_in_both_ways():
    points = [(0.9, 1), (0.8, 5), (0.8, 4), (0.9, 1)]
    trials = [*(Trial({}, {"accuracy": a, "speed": s}) for a, s in points), Trial({}, failure="no")]
    assert [is_best(trial, trials) for trial in trials] == [True, True, False, True, False]
