"""Small stages for the tests of the runtime: each frame's number is copied, summed and joined."""

from dataclasses import dataclass

from roadmesh.runtime import wire
from roadmesh.runtime.log import Run
from roadmesh.runtime.runner import Group
from roadmesh.runtime.source import committed
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import DEAD_LETTERS, END_OF_STREAM, HEARTBEAT, Record, Topic
from roadmesh.v1 import records_pb2 as pb

ANALYSED, GAP = pb.FRAME_STATUS_ANALYSED, pb.FRAME_STATUS_GAP
NUMBERS = Topic("numbers", pb.TrackChangeRecord, framed=True)
SUMS = Topic("sums", pb.TrackChangeRecord, framed=True)
PAIRS = Topic("pairs", pb.TrackChangeRecord)


def point(topic, time_ms, x, y=0):
    return Record(topic, f"{time_ms}_0", pb.TrackChangeRecord(point=pb.Point(x=x, y=y), time_ms=time_ms))


def frame(topic, time_ms, x=0):
    return [point(topic, time_ms, x), topic.end_of_frame(time_ms, ANALYSED)]


def numbers(count):
    """Frame n, from 1, is at 100 n ms and holds n. A heartbeat follows every third."""
    for n in range(1, count + 1):
        yield from frame(NUMBERS, 100 * n, n)
        if n % 3 == 0:
            yield NUMBERS.marker(100 * n + 50, HEARTBEAT)
    yield NUMBERS.marker(100 * count + 60, END_OF_STREAM)


@dataclass
class Counter:
    """A source that cannot seek."""

    count: int
    topic = NUMBERS
    given = 0

    def read(self, offset):
        for place, record in enumerate(numbers(self.count)):
            self.given += 1
            yield Record(NUMBERS, record.key, record.value, offset=place)


class Total(State):
    value: int = 0


class Sum(Stage):
    """`before` is called with each batch's numbers, and may raise."""

    name, version, inputs, outputs = "sum", 1, (NUMBERS,), (SUMS,)

    def __init__(self, batch_size=1, before=lambda _: None):
        self.batch_size, self.before, self.total = batch_size, before, Total()

    def process(self, moments):
        self.before([r.value.point.x for moment in moments for r in moment.data(NUMBERS)])
        for moment in (moment for moment in moments if moment.is_frame):
            self.total.value += sum(r.value.point.x for r in moment.data(NUMBERS))
            yield point(SUMS, moment.time_ms, self.total.value)
            yield SUMS.end_of_frame(moment.time_ms, moment.status)

    def snapshot(self):
        return self.total.dump()

    def restore(self, snapshot):
        self.total = Total.load(snapshot)


class Pair(Stage):
    """Each whole frame's number and sum. At the end it tells how many pairs there were."""

    name, version, inputs, outputs = "pair", 1, (NUMBERS, SUMS), (PAIRS,)

    def __init__(self, before=lambda _: None):
        self.before, self.total = before, Total()

    def process(self, moments):
        (moment,) = moments
        self.before(moment)
        if moment.status == ANALYSED:
            (number,), (total,) = moment.data(NUMBERS), moment.data(SUMS)
            self.total.value += 1
            yield point(PAIRS, moment.time_ms, number.value.point.x, total.value.point.x)
        if moment.is_last:
            yield point(PAIRS, moment.time_ms, -1, self.total.value)

    snapshot, restore = Sum.snapshot, Sum.restore


def run_of(stream="monday"):
    return Run.of("gate", stream, {NUMBERS: f"numbers of {stream}"}, [Sum(), Pair()])


RUN = run_of()


def fused(source, first, second):
    return [Group("all", [first, second], source)]


def split(source, first, second):
    return [Group("source", [], source), Group("first", [first]), Group("second", [second])]


def failing_at(number, error):
    def before(batch):
        if number in batch:
            raise error

    return before


def entries(*values, topic=SUMS):
    return [wire.encode(point(topic, x, x)) for x in values]


def held(log, run=RUN, topic=SUMS):
    return [record.value.point.x for record in committed(log, run, topic)]


def pairs(log, run=RUN):
    return [(r.value.point.x, r.value.point.y) for r in committed(log, run, PAIRS) if r.marker is None]


def right_pairs(count):
    return [*((n, n * (n + 1) // 2) for n in range(1, count + 1)), (-1, count)]


def everything(log, run=RUN, topics=(NUMBERS, SUMS, PAIRS, DEAD_LETTERS)):
    return {t.data_name: [(r.offset, r.key, r.value) for r in committed(log, run, t)] for t in topics}
