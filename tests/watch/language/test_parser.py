"""What queries mean."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

from roadmesh.watch.language import tree
from roadmesh.watch.language.cameras import for_cameras
from roadmesh.watch.language.errors import QueryError
from roadmesh.watch.language.parser import parse
from roadmesh.watch.language.tree import (
    Aggregate,
    And,
    Attribute,
    Column,
    Compare,
    Form,
    Not,
    Or,
    Query,
    Threshold,
    Window,
)
from tests.watch.language.paper import NAMES, as_printed, as_read

LABEL, COLOR, PLATE, XMIN, WIDTH = (Attribute(0, n) for n in ("label", "color", "plate", "xmin", "width"))
CAR, TRUCK = Compare(LABEL, "=", "car"), Compare(Attribute(1, "label"), "=", "truck")
RED, WIDE = Compare(COLOR, "=", "red"), Compare(WIDTH, ">", 5.0)
ROWS, IDS = Aggregate("COUNT", None), Aggregate("COUNT", Attribute(0, "id"), distinct=True)
ONE, TWO = "SELECT Object FROM Data_stream", "SELECT Object[1], Object[2] FROM Data_stream"


def between(name, operator, first=0, second=1):
    return Compare(Attribute(first, name), operator, Attribute(second, name))


TABLE_1 = {
    "OBJECTS": Query(form=Form.OBJECT, where=CAR),
    "CONJ": Query(form=Form.LIVE, variables=2, where=And((CAR, TRUCK))),
    "LEFT": Query(form=Form.TOGETHER, variables=2, where=And((CAR, TRUCK, between("center_x", "<")))),
    "SEQ": Query(form=Form.SEQ, variables=2, where=And((CAR, TRUCK)), order=(0, 1)),
    "COUNT": Query(form=Form.RUN, where=tree.Like(LABEL, "*"), having=(Threshold(ROWS, ">=", 5.0),)),
}


def in_italics(text):
    """As a browser copies a formula. There is no italic h."""
    return re.sub("[A-Za-gi-z]", lambda m: chr(0x1D434 + ord(m[0].upper()) - 65 + 26 * m[0].islower()), text)


@pytest.mark.parametrize("name", NAMES)
def test_the_papers_queries_parse_however_they_are_copied(name):
    printed = as_printed()[name]
    read = as_read(printed)
    copies = [
        *(printed, printed.replace("\xa0", " "), " ".join(printed.split()), printed.replace("\n", "\r\n")),
        *(read, read.lower(), read.upper(), read.replace("\n", " "), read.replace("\n", "\r")),
        *(read.replace(" ", "\xa0"), read.replace("_", " "), read.replace("_", " _\n"), f"\ufeff {read};\n"),
        *(re.sub("[“”]", quote, read) for quote in "\"'’”"),
        re.sub(r"[][.,()=>“”]", r" \g<0> ", read),
        re.sub("(?<=^)[^“]*", lambda match: "\u2062".join(in_italics(match[0])), read),
    ]
    assert [parse(copy) for copy in copies] == [TABLE_1[name]] * len(copies)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("object.ObjectName == 'CAR'", CAR),
        ("'car' = label", CAR),
        ("Object[1].colour = ‘Red’", RED),
        ("Object.label <> 'car'", Compare(LABEL, "!=", "car")),
        ("5 < Object.box.width", WIDE),
        ("box.w > 5e0 -- wide\n /* and\n more */ # yet more", WIDE),
        ("Object.x ≥ −.5", Compare(XMIN, ">=", -0.5)),
        ("Object.left <= Object.width", Compare(XMIN, "<=", WIDTH)),
        ("label='car' OR color='red' AND NOT width>5", Or((CAR, And((RED, Not(WIDE)))))),
        ("NOT (label='car' OR color='red') AND width>5", And((Not(Or((CAR, RED))), WIDE))),
        ("label NOT IN ('Car', 'bus')", Not(tree.In(LABEL, frozenset({"car", "bus"})))),
        ("x BETWEEN 1 AND 2 AND label = 'car'", And((Compare(XMIN, ">=", 1), Compare(XMIN, "<=", 2), CAR))),
        ("plate = 'ab-1o i'", Compare(PLATE, "=", "AB101")),
        ("plate IN (0123, 'x 1')", tree.In(PLATE, frozenset({"0123", "X1"}))),
        ("plate LIKE 'o-_ %%?*'", tree.Like(PLATE, "0?*?*")),
        (r"label NOT LIKE 'A\_*[?]%'", Not(tree.Like(LABEL, "a_[*][[][?]]*"))),
        ("'ab 1' NEAR plate", tree.Near(PLATE, "AB1")),
        ("plate IS NOT NULL", Not(tree.IsNull(PLATE))),
        ("plate NOT IN WATCHLIST 'Case 7'", Not(tree.Listed(PLATE, "Case 7"))),
        ("plate NEAR WATCHLIST stolen-cars", tree.Listed(PLATE, "stolen-cars", near=True)),
        ("id = 7", Compare(Attribute(0, "id"), "=", "7")),
        ("zone = 'Bus Lane'", Compare(Attribute(0, "zone"), "=", "bus lane")),
        (
            "camera = 'Ｎ''s -- \"data stream\"'",
            Compare(Attribute(0, "camera"), "=", 'Ｎ\'s -- "data stream"'),
        ),
    ],
)
def test_conditions_are_read_as_people_type_them(text, expected):
    assert parse(f"{ONE} WHERE {text}").where == expected


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("= 10", 10),
        ("0.1s", "1/10"),
        ("=190 min", 11_400),
        ("1 Minute", 60),
        ("1.5 HOURS", 5400),
        ("5 ms", "1/200"),
    ],
)
def test_a_window_is_exact_in_any_unit(text, seconds):
    assert parse(f"{ONE} WITHIN_TIME_WINDOW {text} LIMIT 2") == Query(
        form=Form.OBJECT, window=Window(Fraction(seconds)), limit=2
    )


def test_a_window_may_be_in_frames_and_clauses_may_come_in_any_order():
    query = parse(f"{ONE} LIMIT 3 WITHIN_TIME_WINDOW = 1 frame WHERE label = 'car'")
    assert query == Query(form=Form.OBJECT, where=CAR, window=Window(Fraction(1), in_frames=True), limit=3)


def test_objects_are_in_the_order_of_their_numbers():
    query = parse(
        "SELECT SEQ(Object[4], Object[1], Object[3]) FROM Sightings WHERE Object[3].label = 'truck'"
    )
    assert query == Query(form=Form.SEQ, on_sightings=True, variables=3, order=(2, 0, 1), where=TRUCK)


def test_a_relation_in_where_does_not_need_one_frame_as_one_in_select_does():
    expected = And((between("center_x", ">", 1, 0), between("center_y", ">")))
    relations = "RIGHT(Object[2], Object[1])", "BELOW(Object[1], Object[2])"
    in_where = parse(f"{TWO} WHERE {' AND '.join(relations)}")
    in_select = parse(f"SELECT {', '.join(relations)} FROM Data_stream")
    assert (in_where.form, in_where.where) == (Form.LIVE, expected)
    assert (in_select.form, in_select.where) == (Form.TOGETHER, expected)
    assert parse(f"{TWO} WHERE above(Object[1], Object[2])").where == between("center_y", "<")


@pytest.mark.parametrize(
    ("join", "near"),
    [
        ("WATCHLIST stolen", False),
        ("WATCHLIST stolen ON Object.plate", False),
        ("WATCHLIST 'stolen' ON Object.plate NEAR", True),
        ("stolen ON stolen.plate = Object.plate", False),
        ("stolen ON plate NEAR Stolen.plate", True),
    ],
)
def test_a_join_is_a_test_of_the_plate(join, near):
    assert parse(f"{ONE} JOIN {join} WHERE label = 'car'").where == And(
        (tree.Listed(PLATE, "stolen", near), CAR)
    )


def test_columns_are_named_as_they_were_typed():
    query = parse("SELECT Object[1].Colour, Object[2].box, Object[2].plate AS 'Who' FROM Data_stream")
    assert query.form is Form.LIVE
    assert query.columns == (
        Column("colour_1", COLOR),
        Column("box_2", Attribute(1, "box")),
        Column("Who", Attribute(1, "plate")),
    )


def test_totals_have_their_groups_as_columns():
    query = parse(
        "SELECT label AS kind, COUNT(Object), COUNT(*), AVG(width) AS w, COUNT(DISTINCT plate) "
        "FROM Data_stream GROUP BY kind, color HAVING w BETWEEN 1 AND 2 AND 3 < COUNT(Object)"
    )
    mean, plates = Aggregate("AVG", WIDTH), Aggregate("COUNT", PLATE, distinct=True)
    columns = {"kind": LABEL, "count": IDS, "count_2": ROWS, "w": mean, "count_plate": plates, "color": COLOR}
    assert query == Query(
        form=Form.SUMMARY,
        columns=tuple(Column(*column) for column in columns.items()),
        group_by=(LABEL, COLOR),
        having=(Threshold(mean, ">=", 1), Threshold(mean, "<=", 2), Threshold(IDS, ">", 3)),
    )


def test_a_run_takes_its_count_from_where_or_having():
    query = parse(
        "SELECT COUNT(*) AS n FROM Data_stream WHERE (COUNT(Object) > 1) HAVING n < 4 FOREACH_FRAME"
    )
    having = (Threshold(ROWS, ">", 1), Threshold(ROWS, "<", 4))
    assert query == Query(form=Form.RUN, having=having, columns=(Column("n", ROWS),))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("color IN ('Silver', 'grey', 'dark blue')", "color IN ('gray', 'blue')"),
        ("NOT label = 'pedestrian' OR heading = 'North-East'", "NOT label = 'person' OR heading = 'ne'"),
        ("label != 'vehicle'", "label NOT IN ('car', 'truck', 'bus', 'motorcycle', 'vehicle')"),
        ("label LIKE 'x%' AND zone = 'grey'", "label LIKE 'x%' AND zone = 'grey'"),
    ],
)
def test_everyday_words_become_those_of_cameras(typed, meant):
    assert for_cameras(parse(f"{ONE} WHERE {typed}")) == parse(f"{ONE} WHERE {meant}")


def test_sightings_may_have_the_labels_of_imports():
    query = for_cameras(parse("SELECT Object FROM Sightings WHERE label IN ('bus', 'van')"))
    assert query.where == tree.In(LABEL, frozenset({"bus", "coach", "minibus", "van"}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ONE} WHERE label = 'trukc'", "did you mean truck"),
        (f"{ONE} WHERE label = 'taxi'", "they call it a car"),
        (f"{ONE} WHERE color IN ('red', 'striped')", "no color 'striped'"),
        (f"{ONE} WHERE direction = 'north'", "it is a heading"),
        (f"{ONE} WHERE confidence > 80", "from 0 to 1"),
        ("SELECT Object FROM Sightings WHERE label = 'trukc'", "did you mean truck"),
        ("SELECT Object FROM Sightings WHERE label = 'person'", "only vehicles"),
    ],
)
def test_a_word_that_no_camera_gives_is_refused(text, message):
    query = parse(text)
    with pytest.raises(QueryError, match=message):
        for_cameras(query)


def test_the_manuals_examples_parse_and_show_every_form():
    manual = (Path(__file__).parents[3] / "docs/queries.md").read_text(encoding="utf-8")
    examples = [text for block in re.findall(r"(?s)```sql\n(.*?)```", manual) for text in block.split("\n\n")]
    assert {for_cameras(parse(text)).form for text in examples} == set(Form)
