"""The queries that the engine is measured with."""

import random
from collections.abc import Callable, Iterator
from itertools import count, cycle

from loadtest.standing_stream import COLORS, LABELS, plate
from roadmesh.watch.language.parser import parse
from roadmesh.watch.language.tree import Query

_CAR_AND_TRUCK = 'FROM Data_stream WHERE Object[1].label = "car" AND Object[2].label = "truck"'
_OPERATORS = {
    "OBJECTS": 'SELECT Object FROM Data_stream WHERE Object.label = "car"',
    "CONJ": f"SELECT Object[1], Object[2] {_CAR_AND_TRUCK}",
    "LEFT": f"SELECT LEFT(Object[1], Object[2]) {_CAR_AND_TRUCK}",
    "SEQ": f"SELECT SEQ(Object[1], Object[2]) {_CAR_AND_TRUCK}",
    "COUNT": 'SELECT COUNT(Object) FROM Data_stream WHERE Object.label LIKE "%" AND COUNT(Object) >= 5 '
    "FOREACH_FRAME",
}
_TOTALS = "SELECT Object.label, COUNT(Object), AVG(Object.width) FROM Data_stream GROUP BY Object.label"
_RELATIONS = {
    "same colour": f"{_OPERATORS['CONJ']} AND Object[1].color = Object[2].color",
    "left of": f"{_OPERATORS['CONJ']} AND LEFT(Object[1], Object[2])",
}


def paper(window: str) -> dict[str, Query]:
    """The five operators of the NOP Query paper."""
    return {name: parse(f"{text} WITHIN_TIME_WINDOW = {window}") for name, text in _OPERATORS.items()}


def operators(window: str) -> dict[str, Query]:
    return paper(window) | {"GROUP BY": parse(f"{_TOTALS} WITHIN_TIME_WINDOW = {window}")}


def related(window: str) -> dict[str, Query]:
    """CONJ, with a relation between its objects in WHERE."""
    return {name: parse(f"{text} WITHIN_TIME_WINDOW = {window}") for name, text in _RELATIONS.items()}


def mixed(number: int) -> dict[str, Query]:
    """As many of each of the five operators, with windows of 5 s to a minute."""
    draw, heads = random.Random(0), cycle(_OPERATORS)

    def described(variable: str) -> str:
        terms = [f'{variable}.label = "{draw.choice(("car", "car", "van", "truck", "bus"))}"']
        if draw.random() < 0.7:
            terms.append(f'{variable}.color = "{draw.choice(list(COLORS))}"')
        if draw.random() < 0.3:
            terms.append(_threshold(draw, variable))
        return " AND ".join(terms)

    def text() -> str:
        if (operator := next(heads)) == "OBJECTS":
            head, where = "Object", described("Object")
        elif operator == "COUNT":
            least = f"COUNT(Object) >= {draw.randint(1, 5)} FOREACH_FRAME"
            head, where = "COUNT(Object)", f"{described('Object')} AND {least}"
        else:
            head = "Object[1], Object[2]" if operator == "CONJ" else f"{operator}(Object[1], Object[2])"
            where = f"{described('Object[1]')} AND {described('Object[2]')}"
        window_s = draw.choice((5, 10, 30, 60))
        return f"SELECT {head} FROM Data_stream WHERE {where} WITHIN_TIME_WINDOW = {window_s} s"

    return _different(number, text)


def families(number: int) -> dict[str, dict[str, Query]]:
    """Different queries for one object. Some of the plates are in each stream."""
    draw = random.Random(0)

    def plates() -> Iterator[str]:
        return map(plate, count(0, 10))

    def described() -> str:
        label, color = draw.choice(list(LABELS)), draw.choice(list(COLORS))
        return f'Object.label = "{label}" AND Object.color = "{color}" AND {_threshold(draw, "Object")}'

    def family(where: Callable[[], str]) -> dict[str, Query]:
        return _different(number, lambda: f"SELECT Object FROM Data_stream WHERE {where()}")

    exact, near, partial = plates(), plates(), plates()
    return {
        "plate": family(lambda: f'Object.plate = "{next(exact)}"'),
        "plate NEAR": family(lambda: f'Object.plate NEAR "{next(near)}"'),
        "plate LIKE": family(lambda: f'Object.plate LIKE "{next(partial)[:4]}%"'),
        "attributes": family(described),
    }


def _threshold(draw: random.Random, variable: str) -> str:
    if draw.random() < 0.5:
        return f"{variable}.confidence > {draw.randint(50, 99) / 100}"
    return f"{variable}.{draw.choice(('width', 'height'))} {draw.choice('<>')} {draw.randint(30, 200)}"


def _different(number: int, text: Callable[[], str]) -> dict[str, Query]:
    texts: dict[str, None] = {}
    while len(texts) < number:
        texts[text()] = None
    return {f"q{n}": parse(one) for n, one in enumerate(texts)}
