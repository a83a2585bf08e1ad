import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.runtime import wire
from roadmesh.runtime.join import Join
from roadmesh.runtime.log import Entry
from roadmesh.runtime.topics import DEAD_LETTERS, END_OF_STREAM, HEARTBEAT
from tests.runtime.toys import ANALYSED, GAP, NUMBERS, PAIRS, SUMS, frame, point

BOTH = [NUMBERS, SUMS]


def joined(*records):
    join = Join(BOTH)
    return [moment for record in records for moment in join.add(record.topic, record)]


def test_frame_waits_for_its_end_on_every_topic():
    assert joined(*frame(NUMBERS, 100, 7), point(SUMS, 100, 9)) == []
    (moment,) = joined(*frame(NUMBERS, 100, 7), *frame(SUMS, 100, 9))
    assert (moment.time_ms, moment.status) == (100, ANALYSED)
    assert [r.value.point.x for topic in BOTH for r in moment.data(topic)] == [7, 9]


@pytest.mark.parametrize("later", [HEARTBEAT, END_OF_STREAM])
def test_later_marker_closes_a_missing_frame_as_a_gap(later):
    (moment,) = joined(*frame(NUMBERS, 100), SUMS.marker(100, later))
    assert (moment.time_ms, moment.status) == (100, GAP)
    assert moment.end_of_frame(SUMS).marker.status == GAP


def test_gap_on_one_topic_makes_the_frame_a_gap():
    (moment,) = joined(*frame(NUMBERS, 100), SUMS.end_of_frame(100, GAP))
    assert moment.status == GAP


def test_stream_ends_once_at_the_later_time():
    (moment,) = joined(NUMBERS.marker(300, END_OF_STREAM), SUMS.marker(200, END_OF_STREAM))
    assert (moment.is_last, moment.time_ms) == (True, 300)


def test_unframed_record_is_a_moment_of_its_own():
    (moment,) = Join([PAIRS]).add(PAIRS, record := point(PAIRS, 100, 1))
    assert (moment.records, moment.is_frame, moment.is_signal) == ([record], False, False)


def test_unframed_topic_cannot_be_joined():
    with pytest.raises(ValueError, match="framed"):
        Join([NUMBERS, PAIRS])


def test_frame_with_an_unreadable_end_does_not_spill_into_the_next():
    join, letter = Join([NUMBERS]), wire.decode(Entry(NUMBERS, "100", b"\xff"))
    first, second = (
        m for r in [point(NUMBERS, 100, 1), letter, *frame(NUMBERS, 200, 2)] for m in join.add(NUMBERS, r)
    )
    assert (first.time_ms, first.status, len(first.data(DEAD_LETTERS))) == (100, GAP, 1)
    assert (second.status, [r.value.point.x for r in second.data(NUMBERS)]) == (ANALYSED, [2])


STEPS = st.lists(st.sampled_from(["frame", "heartbeat", "nothing"]), max_size=8)


@given(STEPS, STEPS, st.randoms())
def test_moments_are_whole_and_in_order_however_the_topics_interleave(left, right, random):
    queues = []
    for topic, steps in zip(BOTH, (left, right), strict=True):
        made = [
            {"frame": frame(topic, time_ms), "heartbeat": [topic.marker(time_ms, HEARTBEAT)], "nothing": []}[
                step
            ]
            for time_ms, step in enumerate(steps)
        ]
        queues.append([*(r for records in made for r in records), topic.marker(99, END_OF_STREAM)])
    turns = [iter(queue) for queue in queues]
    order = [index for index, queue in enumerate(queues) for _ in queue]
    random.shuffle(order)
    moments = joined(*(next(turns[index]) for index in order))

    first, second = ({i for i, step in enumerate(steps) if step == "frame"} for steps in (left, right))
    expected = [
        (time_ms, ANALYSED if time_ms in first & second else GAP) for time_ms in sorted(first | second)
    ]
    assert [(m.time_ms, m.status) for m in moments if m.is_frame] == expected
    assert [m.is_last for m in moments] == [False] * (len(moments) - 1) + [True]
    assert moments == joined(*queues[0], *queues[1])
    for moment in moments:
        assert joined(*moment.records)[0].marker == moment.marker
