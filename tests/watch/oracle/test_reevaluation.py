"""The plain evaluator on examples small enough to check by eye, since the engine is judged by it."""

from loadtest.reevaluation import Reevaluation, every_frame
from roadmesh.watch.language.parser import parse
from roadmesh.watch.observation import observe

PAIR = 'FROM Data_stream WHERE Object[1].label = "car" AND Object[2].label = "truck" WITHIN_TIME_WINDOW = 3 s'


def matches(text, *rows):
    """A row is a frame, an id that begins with c or t, and the box's left edge. One frame a second."""
    frames = {}
    for frame, id, left in rows:
        label = {"c": "car", "t": "truck"}[id[0]]
        frames.setdefault(frame, []).append(observe(id, frame, label, 1.0, (left, 0, left + 2, 2)))
    plain = Reevaluation({"q": parse(text)}, 1)
    found = [match for frame in every_frame(frames.items()) for match in plain.frame(*frame)] + plain.finish()
    return [(m.tick, *([one.id for one in m.objects] or m.totals.values())) for m in found]


def test_id_that_returns_after_a_whole_window_is_a_new_object():
    text = "SELECT Object FROM Data_stream WITHIN_TIME_WINDOW = 3 s"
    assert matches(text, (0, "c", 0), (2, "c", 0), (5, "c", 0)) == [(0, "c"), (5, "c")]


def test_pair_is_reported_once_and_only_while_both_are_live():
    rows = (0, "c", 0), (2, "t1", 0), (3, "t1", 0), (3, "t2", 0), (4, "c", 0)
    expected = [(2, "c", "t1"), (4, "c", "t1"), (4, "c", "t2")]
    assert matches(f"SELECT Object[1], Object[2] {PAIR}", *rows) == expected


def test_left_needs_one_frame_and_a_smaller_centre():
    rows = (
        (0, "c", 0),
        (1, "t", 5),
        (2, "c", 5),
        (2, "t", 5),
        (3, "c", 4),
        (3, "t", 5),
        (4, "c", 0),
        (4, "t", 5),
    )
    assert matches(f"SELECT LEFT(Object[1], Object[2]) {PAIR}", *rows) == [(3, "c", "t")]


def test_sequence_counts_from_when_each_first_met_its_conditions():
    rows = (0, "c", 0), (0, "t1", 0), (1, "t1", 0), (2, "c", 0), (2, "t2", 0), (3, "c", 0), (3, "t3", 0)
    assert matches(f"SELECT SEQ(Object[1], Object[2]) {PAIR}", *rows) == [(2, "c", "t2")]


def test_run_starts_again_after_a_match_and_after_an_empty_frame():
    text = "SELECT COUNT(Object) FROM Data_stream WHERE COUNT(Object) >= 1 FOREACH_FRAME"
    text += " WITHIN_TIME_WINDOW = 2 s"
    assert matches(text, *((frame, "c", 0) for frame in (0, 1, 2, 4, 5, 6, 7))) == [
        (1, "c"),
        (5, "c"),
        (7, "c"),
    ]


def test_unknown_value_is_neither_equal_nor_unequal():
    text = 'SELECT Object FROM Data_stream WHERE NOT (Object.color = "red" AND Object.label = "car")'
    assert matches(text, (0, "c", 0), (0, "t", 0)) == [(0, "t")]


def test_totals_are_for_windows_at_multiples_of_their_length():
    text = "SELECT COUNT(*), COUNT(Object), MAX(Object.xmin) FROM Data_stream WITHIN_TIME_WINDOW = 3 s"
    assert matches(text, (1, "c", 4), (2, "c", 1), (9, "t", 7)) == [(2, 2, 1, 4), (11, 1, 1, 7)]


def test_last_row_of_an_id_is_its_detection_but_every_row_is_counted():
    rows = (0, "c", 9), (0, "c", 0)
    assert matches("SELECT Object FROM Data_stream WHERE Object.xmin > 5", *rows) == []
    assert matches("SELECT COUNT(*), COUNT(Object) FROM Data_stream", *rows) == [(9, 2, 1)]


def test_limit_ends_a_query():
    assert matches("SELECT Object FROM Data_stream LIMIT 2", *((n // 3, f"c{n}", 0) for n in range(5))) == [
        (0, "c0"),
        (0, "c1"),
    ]
