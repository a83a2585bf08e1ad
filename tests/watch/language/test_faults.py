"""What is said of queries that are wrong, or too large."""

import pytest

from roadmesh.watch.engine.predicates import compiled
from roadmesh.watch.language import limits
from roadmesh.watch.language.errors import QueryError
from roadmesh.watch.language.parser import parse
from roadmesh.watch.observation import observe

ONE, TWO = "SELECT Object FROM Data_stream", "SELECT Object[1], Object[2] FROM Data_stream"
COUNT = "SELECT COUNT(Object) FROM Data_stream"


def refusal(text):
    with pytest.raises(QueryError) as raised:
        parse(text)
    return str(raised.value)


def test_a_syntax_error_shows_its_place_and_what_was_expected():
    assert refusal("SELECT Object\r\nFROM Data_stream\r\n\tWHERE Object.label “car”\r\nLIMIT 1").split(
        "\n"
    ) == [
        "line 3, column 21 of the query: expected a comparison such as = or >, IN, LIKE, BETWEEN, IS, NEAR "
        "or NOT, but found “car”",
        "   WHERE Object.label “car”",
        "                      ^^^^^",
    ]


def test_the_marks_lie_under_the_fault_in_a_long_line_with_wide_letters():
    _, line, marks = refusal(
        f"{ONE} WHERE {'x > 1 AND ' * 50}camera = '東門' AND lable = 'car'{' ' * 500}"
    ).split("\n")
    assert len(line) < 100
    assert marks == " " * (line.index("lable") + 2) + "^^^^^"


def test_a_message_holds_no_control_character():
    assert refusal(f"{ONE} WHERE \x1b[2J").replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("", "", "expected SELECT, but the query is empty"),
        ("SELECT Object FORM Data_stream", "FORM", "did you mean FROM?"),
        ("SELECT Objcet FROM Data_stream", "Objcet", "expected Object"),
        ("SELECT Object FROM Data_steam", "Data_steam", "did you mean Data_stream?"),
        ("SELECT LETF(Object[1], Object[2]) FROM Data_stream", "LETF", "did you mean LEFT?"),
        (f"{ONE} WHERE", "", "expected an attribute such as Object.label"),
        (f"{ONE} WHERE (x > 1", "", "expected AND, OR or ')', but the query ends"),
        (f"{ONE} WHERE x > 1 && y > 1", "&", "write AND"),
        (f"{ONE} WHERE label = 'car", "'", "closing quote"),
        (f"{ONE} /* and", "/", "expected */"),
        (f"{ONE} WHERE Object.lable = 'car'", "lable", "did you mean label?"),
        (f"{ONE} WHERE Object.colr = 'red'", "colr", "did you mean color?"),
        (f"{ONE} WHERE confidance > 0.5", "confidance", "did you mean confidence?"),
        (f"{ONE} WHERE Object.box.widht > 1", "widht", "did you mean width?"),
        (f"{ONE} WHERE Object.label.x > 1", "x", "label has no parts"),
        (f"{ONE} WHERE Object.box > 1", "Object.box", "one of its parts"),
        (f"{ONE} WHERE label = car", "car", 'goes in quotes: "car"'),
        (f"{ONE} WHERE direction = left", "left", 'goes in quotes: "left"'),
        (f"{ONE} WHERE label > 'car'", "label > 'car'", "no order"),
        (f"{ONE} WHERE confidence = 'high'", "'high'", "confidence is a number"),
        (f"{ONE} WHERE x IN (1, 'a')", "'a'", "xmin is a number"),
        (f"{ONE} WHERE x LIKE '1%'", "x LIKE '1%'", "LIKE tests text"),
        (f"{ONE} WHERE x > 1e999", "1e999", "too large"),
        (f"{ONE} WHERE x = Object.label", "x = Object.label", "cannot be compared"),
        (f"{ONE} WHERE 1 = 2", "2", "expected an attribute"),
        (f"{ONE} WHERE plate = 'AB%'", "'AB%'", "use LIKE"),
        (f"{ONE} WHERE plate = '--'", "'--'", "IS NULL"),
        (f"{ONE} WHERE plate = NULL", "NULL", "write IS NULL"),
        (f"{ONE} WHERE label NEAR 'car'", "label NEAR 'car'", "NEAR finds a plate"),
        (f"{ONE} WHERE color IN WATCHLIST a", "color IN WATCHLIST a", "holds plates"),
        (f"{ONE} JOIN a ON Object.plate = b.plate", "ON Object.plate = b.plate", "expected ON Object.plate"),
        (f"{ONE} WHERE Object[2].x > 1", "Object[2].x", "not in SELECT"),
        (f"{TWO} WHERE Object.x > 1", "Object.x", "as in Object[1].x"),
        (f"{TWO} JOIN WATCHLIST a", "JOIN WATCHLIST a", "say which"),
        (f"{TWO} WHERE LEFT(Object[1], Object[1])", "LEFT(Object[1], Object[1])", "different objects"),
        (f"{TWO} WHERE SEQ(Object[1], Object[2])", "SEQ(Object[1], Object[2])", "goes in SELECT"),
        (f"{TWO} GROUP BY Object[1].label", "GROUP BY Object[1].label", "one object"),
        ("SELECT SEQ(Object[1]) FROM Data_stream", "SEQ(Object[1])", "2 to 4 objects"),
        ("SELECT Object[5] FROM Data_stream", "Object[5]", "up to 4 objects"),
        ("SELECT x AS frame FROM Data_stream", "frame", "already has a field"),
        ("SELECT SUM(label) FROM Data_stream", "label", "SUM takes a number"),
        ("SELECT color, COUNT(*) FROM Data_stream GROUP BY label", "color", "add it to GROUP BY"),
        ("SELECT Object, COUNT(*) FROM Data_stream", "Object", "no single object"),
        (f"{COUNT} WHERE COUNT(Object) > 1", "COUNT(Object) > 1", "needs FOREACH_FRAME"),
        (f"{COUNT} WHERE x > 1 OR COUNT(*) > 1 FOREACH_FRAME", "COUNT(*)", "no OR or NOT"),
        (f"{COUNT} WHERE MAX(x) > 1 FOREACH_FRAME", "MAX(x) > 1", "tests only COUNT"),
        (f"{COUNT} FOREACH_FRAME", "FOREACH_FRAME", "needs a condition"),
        (f"{COUNT} HAVING x > 1", "x", "in WHERE"),
        ("SELECT Object FROM Sightings WHERE width > 1", "width", "a sighting has no box"),
        ("SELECT LEFT(Object[1], Object[2]) FROM Sightings", "LEFT(Object[1], Object[2])", "has no box"),
        ("SELECT Object FROM Sightings WITHIN_TIME_WINDOW 5 frames", "frames", "have no frames"),
        ("SELECT COUNT(*) FROM Sightings HAVING COUNT(*) > 1 FOREACH_FRAME", "FOREACH_FRAME", "no frames"),
        (f"{ONE} WITHIN_TIME_WINDOW = 5 minuts", "minuts", "did you mean minutes?"),
        (f"{ONE} WITHIN_TIME_WINDOW = 0 s", "0", "longer than 0"),
        (f"{ONE} WITHIN_TIME_WINDOW = 1e-999999999 s", "1e-999999999", "longer than 0"),
        (f"{ONE} WITHIN_TIME_WINDOW = 1.5 frames", "1.5", "whole number"),
        (f"{ONE} LIMIT 0", "0", "whole number from 1"),
        (f"{ONE} LIMIT 1 LIMIT 2", "LIMIT 2", "already has"),
    ],
)
def test_a_fault_is_named_and_marked(text, place, message):
    reason, line, marks = refusal(text).split("\n")
    assert message in reason
    assert line[marks.index("^") : len(marks)] == place


@pytest.mark.parametrize(
    ("most", "query"),
    [
        (limits.MAX_CHARS, lambda n: ONE.ljust(n)),
        (limits.MAX_NESTING, lambda n: f"{ONE} WHERE {'(x > 1 OR ' * n}x > 1{')' * n}"),
        (limits.MAX_NESTING, lambda n: f"{ONE} WHERE {'NOT ' * n}x > 1"),
        (limits.MAX_PREMISES, lambda n: f"{ONE} WHERE {' OR '.join(['x > 1'] * n)}"),
        (limits.MAX_PREMISES, lambda n: ONE + " JOIN a" * n),
        (
            limits.MAX_IN_VALUES,
            lambda n: f"{ONE} WHERE plate IN ({', '.join(repr(f'AB{i:05}') for i in range(n))})",
        ),
        (limits.MAX_TEXT_CHARS, lambda n: f"{ONE} WHERE label LIKE '{'%' * n}'"),
        (limits.MAX_COLUMNS, lambda n: f"SELECT {', '.join('x' * n)} FROM Data_stream"),
        (limits.MAX_WINDOW_DAYS, lambda n: f"{ONE} WITHIN_TIME_WINDOW {n * 24} h"),
        (limits.MAX_WINDOW_FRAMES, lambda n: f"{ONE} WITHIN_TIME_WINDOW {n} frames"),
    ],
)
def test_a_query_may_reach_each_limit_and_not_pass_it(most, query):
    parse(query(most))
    assert f"up to {most:,} " in refusal(query(most + 1)).replace("\n", " ")


@pytest.mark.parametrize(
    "condition", ["(" * 3000 + "x>1" + ")" * 3000, "(" * 3000 + "x>1", "NOT " * 3000 + "x >"]
)
def test_nesting_far_past_the_interpreters_stack_is_refused(condition):
    assert "of the query" in refusal(f"{ONE} WHERE {condition}")


@pytest.mark.parametrize("piece", ["%a", "%_", "a%_"])
def test_like_does_not_backtrack_exponentially(piece):
    """A matcher that did would have over 10^60 ways to try before it could say no."""
    test = compiled(parse(f"{ONE} WHERE label LIKE '{piece * 60}%b'").where)
    answers = [test([observe("1", 0, "a" * 1000 + end, 1, None)]) for end in ("", "b", "ba")]
    assert answers == [False, True, False]
