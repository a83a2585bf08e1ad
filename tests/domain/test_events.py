import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.boxes import Detection
from roadmesh.domain.errors import InputError
from roadmesh.domain.events import Event, read_events
from tests.support import shared

HEADER = "frame,objectname,confidence,xmin,ymin,xmax,ymax,color,id\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "events.csv"

    def read(text):
        path.write_text(text)
        return list(read_events(path))

    return read


def test_row_gives_every_field(read):
    assert read(HEADER + "3,Car,0.5,-1,2,30.5,4e1,red,007\n") == [
        Event(3, Detection("Car", 0.5, (-1, 2, 30.5, 40)), "red", "007")
    ]


def test_confidence_colour_and_id_may_be_absent(read):
    expected = [Event(0, Detection("bus", 1, (1, 2, 3, 4)))]
    assert read("ymax,xmax,ymin,xmin,objectname,frame\n4,3,2,1,bus,0\n") == expected
    assert read(HEADER + "0,bus,,1,2,3,4,,\n") == expected


def test_spreadsheet_export_reads_the_same(read):
    text = "Gate\n\nFrame;Object name;Confidence;XMin;YMin;XMax;YMax;ID\n2,0;car;0,75;1,5;2;3;4;7,0\n;;\n"
    assert read(text) == [Event(2, Detection("car", 0.75, (1.5, 2, 3, 4)), id="7")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("4,car,1,1,2,3,4", "frame 4 comes after frame 5"),
        ("5.5,car,1,1,2,3,4", "frame 5.5 is not a whole number"),
        ("1e300,car,1,1,2,3,4", "frame 1e300 is out of range"),
        ("5,,1,1,2,3,4", "objectname is empty"),
        ("5,car,87,1,2,3,4", "confidence 87 is out of range"),
        ("5,car,1,nan,2,3,4", "xmin: 'nan' is not a number"),
        ("5,car,1,1,2,3", "ymax: '' is not a number"),
        ("5,car,1,1,2,1e99,4", "xmax 1e99 is out of range"),
        ("5,car,1,300,2,80,4", "xmax 80 is less than xmin 300"),
        ("5,car,1,1,200,3,40", "ymax 40 is less than ymin 200"),
    ],
)
def test_bad_row_is_refused_with_its_line(read, row, cause):
    with pytest.raises(InputError, match=f"events.csv: line 3: {cause}"):
        read(f"{HEADER}5,car,1,1,2,3,4\n{row}\n")


spans = st.lists(st.floats(-1e7, 1e7), min_size=2, max_size=2).map(sorted)


@given(st.integers(0, 10**15), st.floats(0, 1), spans, spans)
def test_numbers_are_read_exactly(read, frame, confidence, across, down):
    box = (across[0], down[0], across[1], down[1])
    row = ",".join(map(str, (frame, "car", confidence, *box)))
    assert read(HEADER + row) == [Event(frame, Detection("car", confidence, box))]


def test_real_file_is_read_whole():
    events = list(read_events(shared("events/kitti_0001_events.csv")))
    assert (len(events), len({event.id for event in events})) == (3030, 98)
