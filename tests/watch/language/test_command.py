"""`roadmesh watch` on files, as users run it."""

import json

import pytest

from tests.support import refusal, roadmesh, rows, shared
from tests.watch.language.paper import as_printed

ONE = "SELECT Object FROM Data_stream"
CARS = f"{ONE} WHERE label = 'car'"
EVENTS = """frame,objectname,confidence,xmin,ymin,xmax,ymax,color,id,plate
0,Car,0.9,10,200,110,260,red,1,AB 123
0,truck,0.8,300,50,500,150,white,2,
1,truck,0.6,310,50,510,150,white,2,XY99
3,car,0.7,600,10,700,60,blue,c-3,AB 124
"""


@pytest.fixture
def events(tmp_path):
    (path := tmp_path / "events.csv").write_text(EVENTS)
    return "--events", path, "--data", tmp_path / "data"


def test_the_papers_queries_run_as_printed_on_real_events():
    """The figures are those of an evaluator that looks at every pair in every frame."""
    file = shared("events/kitti_0020_events.csv")
    matches = rows("watch", *as_printed().values(), "--events", file, "--fps", 10)
    found = [[match for match in matches if match["query"] == number] for number in range(1, 6)]
    assert list(map(len, found)) == [113, 59, 20, 6, 5]
    assert [each[0]["frame"] for each in found] == [0, 197, 197, 197, 99]


def test_a_match_is_its_frame_and_objects_and_nothing_is_stored(events):
    assert rows("watch", CARS, *events) == [{"frame": 0, "objects": [1]}, {"frame": 3, "objects": ["c-3"]}]
    assert not events[-1].exists()


def test_fps_sets_the_frames_of_a_window(events):
    pairs = "SELECT Object[1], Object[2] FROM Data_stream WHERE Object[1].color = 'blue'"
    assert rows("watch", pairs, *events, "--fps", 0.3) == [{"frame": 3, "objects": ["c-3", 2]}]


def test_totals_and_a_watchlist_from_a_file(events, tmp_path):
    (tmp_path / "stolen.csv").write_text("plate\nab-123\n")
    queries = (
        "SELECT plate FROM Data_stream JOIN WATCHLIST stolen",
        "SELECT plate FROM Data_stream JOIN WATCHLIST stolen ON plate NEAR WHERE color != 'red'",
        "SELECT label, SUM(width) AS w FROM Data_stream GROUP BY label HAVING w > 200 "
        "WITHIN_TIME_WINDOW 4 frames",
    )
    matches = rows("watch", *queries, *events, "--watchlist", f"stolen={tmp_path / 'stolen.csv'}")
    assert matches == [
        {"query": 1, "frame": 0, "objects": [1], "plate": "AB 123"},
        {"query": 2, "frame": 3, "objects": ["c-3"], "plate": "AB 124"},
        {"query": 3, "frame": 3, "objects": [], "label": "truck", "w": 400},
    ]


def test_no_match_is_a_success_that_says_what_the_file_lacks(events):
    result = roadmesh("watch", f"{ONE} WHERE zone = 'stop'", *events, "--json")
    assert (result.returncode, result.stdout) == (0, "")
    assert "has a zone" in result.stderr and "labels include car, truck" in result.stderr


def test_explain_shows_shared_premises_and_thresholds():
    run = "SELECT COUNT(Object) AS n FROM Data_stream WHERE label = 'CAR' AND COUNT(Object) > 4 FOREACH_FRAME"
    totals = "SELECT color FROM Data_stream GROUP BY color HAVING AVG(area) > 1234567"
    lines = roadmesh("watch", CARS, run, totals, "--explain").stdout.splitlines()
    assert '    P1  Object.label = "car"  (shared by 2 queries)' in lines
    assert "  query 2: a run of frames, COUNT(*) > 4, window 10 s" in lines
    assert "  query 3: totals for each window, by color, AVG(area) > 1234567, window 10 s" in lines


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((f"{ONE} WHERE colr = 'red'",), "column 38 of the query: there is no attribute colr; did you mean"),
        ((CARS, "--fps", "0"), "--fps: 0 is out of range"),
        ((CARS, "--live"), "give one input"),
        ((CARS, "--camera", "gate"), "--camera goes with --video"),
    ],
)
def test_bad_input_is_named(events, arguments, cause):
    assert cause in refusal("watch", *arguments, *events)


def test_a_bad_row_is_named_after_the_matches_before_it(events):
    events[1].write_text(EVENTS + "2,car,0.5,1,1,2,2,red,4,\n")
    result = roadmesh("watch", CARS, *events, "--json")
    assert result.returncode == 1 and "line 6: frame 2 comes after frame 3" in result.stderr
    assert json.loads(result.stdout) == {"frame": 0, "objects": [1]}


def test_an_accent_matches_however_it_was_encoded(events):
    composed, apart = "v\u00e9lo", "VE\u0301LO"
    events[1].write_text(EVENTS.replace("Car", composed).replace("car", apart), encoding="utf-8")
    assert len(rows("watch", f"{ONE} WHERE label = '{composed}' AND label LIKE '{apart}'", *events)) == 2
