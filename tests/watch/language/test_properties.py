"""Seeded properties of the parser and the printer."""

import random
import re

from roadmesh.watch.engine.explain import explain
from roadmesh.watch.engine.logic import normal
from roadmesh.watch.engine.network import Network
from roadmesh.watch.engine.predicates import compiled
from roadmesh.watch.language.cameras import for_cameras
from roadmesh.watch.language.errors import QueryError
from roadmesh.watch.language.parser import parse
from roadmesh.watch.language.pasted import quoted
from roadmesh.watch.language.printing import text_of
from roadmesh.watch.language.tree import Attribute, Clock, Compare, Form, Like, premises
from roadmesh.watch.observation import observe
from tests.watch.oracle.cases import draw_case

ONE = "SELECT Object FROM Data_stream WHERE"
FOUR = "SELECT Object[1], Object[2], Object[3], Object[4] FROM Data_stream WHERE"
SAMPLES = (
    "SELECT SEQ ( Object[1] , Object[2] ) , Object[1].plate AS p FROM Sightings JOIN WATCHLIST a ON "
    "Object[1].plate NEAR WHERE Object[1].plate NEAR Object[2].plate WITHIN_TIME_WINDOW = 5 min LIMIT 3 ;",
    "SELECT label , AVG ( Object.box.x ) AS p , COUNT ( DISTINCT plate ) FROM Data_stream WHERE NOT ( color "
    "IN ( 'red' , 'blue' ) OR x BETWEEN 1 AND 2 ) "
    "GROUP BY label HAVING p > 3 AND COUNT ( * ) BETWEEN 1 AND 5",
    "SELECT COUNT ( Object ) FROM Data_stream WHERE label LIKE '%' AND COUNT ( Object ) >= 5 FOREACH_FRAME",
    "SELECT LEFT ( Object[1] , Object[2] ) FROM Data_stream WHERE BELOW ( Object[1] , Object[2] ) AND "
    "Object[1].zone IS NOT NULL AND Object[2].plate NOT IN WATCHLIST 'b'",
    "SELECT * FROM Data_stream JOIN a ON plate = a.plate WHERE 3 < width OR 'AB1' NEAR plate",
)
ODD = (
    *"\"'“”[].\\\0\n\x1b\ud800ﬁİıſK²٣東-",
    "''",
    "/*",
    "--",
    "1e999",
    "-0",
    "9" * 5000,
    "Object[0]",
    "COUNT(*)",
)


def test_a_printed_condition_parses_to_itself():
    queries = [query for seed in range(120) for query in draw_case(seed).queries.values()]
    conditions = [query.where for query in queries if any(premises(query.where))]
    conditions = [one for one in conditions if "%%" not in text_of(one)]  # The parser makes that one %.
    assert len(conditions) > 300
    for condition in conditions:
        assert normal(parse(f"{FOUR} {text_of(condition, numbered=True)}").where) == normal(condition)


def test_any_text_stays_text():
    draw = random.Random(1)
    for _ in range(500):
        text = "".join(draw.choices("\"'“”‘’«»\\%_*?[]-#/;()ａa é", k=draw.randint(1, 8))).strip() or "a"
        condition = Compare(Attribute(0, "camera"), "=", text)
        assert parse(f"{ONE} {text_of(condition)}").where == condition
        like = parse(f"{ONE} camera LIKE {quoted(text)}").where
        assert isinstance(like, Like)
        assert parse(f"{ONE} {text_of(like)}").where == like


def test_like_means_what_it_does_in_sql():
    draw, answers = random.Random(2), []
    for _ in range(400):
        pattern = "".join(draw.choices("%%%_aaB*?[]!", k=draw.randint(1, 4)))
        test = compiled(parse(f"{ONE} label LIKE '{pattern}'").where)
        plain = "".join({"%": ".*", "_": "."}.get(c, re.escape(c)) for c in pattern)
        for _ in range(20):
            label = "".join(draw.choices("aAb*?[]!", k=draw.randint(1, 4)))
            answers.append(test([observe("1", 0, label, 1, None)]))
            assert answers[-1] == bool(re.fullmatch(plain, label, re.IGNORECASE)), (pattern, label)
    assert sum(answers) > 500


def damaged(draw):
    words, spare = draw.choice(SAMPLES).split(" "), " ".join(SAMPLES).split(" ")
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(words) + 1)
        words[at : at + draw.choice((0, 1, 1, 3))] = draw.choices(
            ODD if draw.random() < 0.2 else spare, k=draw.choice((0, 1, 1, 2))
        )
    return " ".join(words)


def test_junk_is_refused_in_a_few_lines_or_else_makes_a_network():
    draw, forms = random.Random(3), set()
    for _ in range(4000):
        try:
            query = for_cameras(parse(damaged(draw)))
        except QueryError as error:
            assert len(str(error)) < 600
            assert str(error).replace("\n", "").isprintable()
        else:
            forms.add(query.form)
            assert query.form.value in explain(Network({"q": query}, Clock.of_file(30)))
    assert forms >= set(Form) - {Form.LIVE}
