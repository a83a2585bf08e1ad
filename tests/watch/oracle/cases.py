"""Random streams and queries. Values come from small pools, so that ties and near misses are common."""

import random
from dataclasses import dataclass, field
from fractions import Fraction

from roadmesh.domain.patterns import is_near
from roadmesh.watch.language import tree
from roadmesh.watch.language.tree import Aggregate, Attribute, Column, Compare, Form, Query, Threshold, Window
from roadmesh.watch.observation import observe

PLATES = ("AB123", "AB124", "BA123", "AB12", "XY987", "XY9877")
_SPELLINGS = {"AB124": "ab-124", "XY987": "XY 987"}
ZONES = ("north", "nook", "south")
TEXTS = {
    "label": ("car", "cart", "truck"),
    "color": ("red", "white"),
    "direction": ("left", "right"),
    "camera": ("gate", "yard"),
    "plate": PLATES,
    "zone": ZONES,
    "id": ("0", "1", "2"),
}
# Halves and quarters are exact as doubles, so that a sum does not depend on its order.
NUMBERS = {
    "confidence": (0.25, 0.5, 0.75, 1.0),
    **dict.fromkeys(("xmin", "ymin", "width", "height"), (0.0, 1.0, 2.0, 3.0)),
    **dict.fromkeys(("xmax", "ymax", "area"), (1.0, 2.0, 3.0, 4.0)),
    **dict.fromkeys(("center_x", "center_y"), (1.0, 1.5, 2.0, 2.5, 3.0)),
}
OPERATORS = ("=", "!=", "<", "<=", ">", ">=")


@dataclass
class PlainLists:
    plates: dict

    def holds(self, watchlist, key, near):
        return any(is_near(key, plate) if near else key == plate for plate in self.plates[watchlist])


def draw_lists(draw):
    return PlainLists({name: draw.sample(PLATES, draw.randint(0, 3)) for name in ("stolen", "permits")})


@dataclass
class Case:
    fps: float
    frames: list
    """Only those that have a row."""
    queries: dict
    lists: PlainLists = field(default_factory=lambda: PlainLists({}))


def draw_case(seed, forms=tuple(Form), queries=8, scale=1):
    """`scale` multiplies the stream's length and its objects."""
    draw = random.Random(seed)
    fps, window = draw.choice((1, 2.5, 10, 29.97)), draw.choice((1, 2, 3, 3, 4, 5, 8))
    drawn = _Queries(draw, fps, window)
    return Case(
        fps,
        _stream(draw, window, scale),
        {f"q{n}": drawn.query(draw.choice(forms)) for n in range(draw.randint(1, queries))},
        draw_lists(draw),
    )


def _stream(draw, window, scale):
    first, length = draw.choice((0, 0, 1, 7, 10**9)), draw.randint(5, 45) * scale
    flicker, absence = draw.choice((0, 0.03, 0.15, 0.5)), draw.choice((0.05, 0.3, 0.8))
    frames = {}
    for id in range(draw.randint(2, 7) * scale):
        frame, values = first + draw.randrange(length // 2), _values(draw)
        while frame < first + length:
            for _ in range(1 if draw.random() < 0.95 else 2):
                values = {
                    k: new if draw.random() < flicker else values[k] for k, new in _values(draw).items()
                }
                frames.setdefault(frame, []).append(_observation(str(id), frame, **values))
            gaps = (2, max(window - 1, 1), window, window + 1, 2 * window + 1)
            frame += draw.choice(gaps) if draw.random() < absence else 1
    for rows in frames.values():
        draw.shuffle(rows)
    return sorted(frames.items())


def _values(draw):
    unknown = {"label": 0.05, "color": 0.2, "direction": 0.2, "camera": 0.1, "plate": 0.25}
    return {
        **{
            name: None if draw.random() < share else draw.choice(TEXTS[name])
            for name, share in unknown.items()
        },
        **{name: draw.choice(NUMBERS[name]) for name in ("confidence", "xmin", "ymin", "width", "height")},
        "zone": frozenset(draw.sample(ZONES, draw.randint(0, 2))),
    }


def _observation(id, frame, label, confidence, plate, xmin, ymin, width, height, **rest):
    box, spelt = (xmin, ymin, xmin + width, ymin + height), _SPELLINGS.get(plate, plate)
    return observe(id, frame, label, confidence, box, plate=spelt, **rest)


class _Queries:
    """A case's queries borrow conditions from each other, since the engine shares them."""

    def __init__(self, draw, fps, window):
        self.draw, self.fps, self.window = draw, fps, window
        self.seeds = [draw.random() for _ in range(6)]

    def query(self, form):
        draw = self.draw
        several = form in (Form.LIVE, Form.SEQ, Form.TOGETHER)
        variables = 2 if form is Form.TOGETHER else draw.choice((2, 2, 2, 3, 3, 4)) if several else 1
        terms = [self._own(v) for v in range(variables) for _ in range(draw.choice((0, 1, 1, 1, 2)))]
        if several:
            terms += [self._mixed(variables, 2) for _ in range(draw.choice((0, 0, 1, 1, 2)))]
        if form is Form.TOGETHER:
            name, (a, b) = draw.choice(("center_x", "center_y")), draw.sample(range(2), 2)
            terms.append(Compare(Attribute(a, name), draw.choice("<>"), Attribute(b, name)))
        draw.shuffle(terms)
        rest = {}
        if form is Form.SEQ:
            rest = {"order": tuple(draw.sample(range(variables), variables))}
        elif form is Form.RUN:
            sign = draw.choice((">=", ">=", *OPERATORS))
            rest = {"having": (Threshold(Aggregate("COUNT", None), sign, float(draw.randint(0, 3))),)}
            rest["columns"] = (Column("count", Aggregate("COUNT", None)),) * draw.randint(0, 1)
        elif form is Form.SUMMARY:
            rest = self._summary()
        limit = draw.randint(1, 6) if draw.random() < 0.15 else None
        return Query(
            form=form, variables=variables, where=self._all(terms), window=self._window(), limit=limit, **rest
        )

    def _all(self, terms):
        """One of the ways to write that they all hold."""
        if len(terms) > 2 and self.draw.random() < 0.3:
            terms = [self._all(terms[:2]), *terms[2:]]
        if len(terms) > 1 and self.draw.random() < 0.15:
            return tree.Not(tree.Or(tuple(map(tree.Not, terms))))
        return terms[0] if len(terms) == 1 else tree.And(tuple(terms))

    def _window(self):
        draw = self.draw
        frames = Fraction(self.window if draw.random() < 0.7 else draw.choice((1, 2, 3, 6, 12, 100)))
        if draw.random() < 0.5:
            return Window(frames, in_frames=True)
        return Window((frames - Fraction(draw.choice((0, 0, 1, 5, 9)), 10)) / Fraction(str(self.fps)))

    def _own(self, variable):
        draw = random.Random(self.draw.choice(self.seeds)) if self.draw.random() < 0.4 else self.draw
        return _nested(draw, lambda: _premise(draw, variable, variable), draw.choice((0, 0, 1, 2, 3)))

    def _mixed(self, variables, depth):
        draw = self.draw
        if draw.random() < 0.6:
            return _nested(
                draw, lambda: _relation(draw, *draw.sample(range(variables), 2)), draw.randint(0, 1)
            )
        return _nested(draw, lambda: _premise(draw, *draw.choices(range(variables), k=2)), depth)

    def _summary(self):
        draw = self.draw
        group_by = tuple(Attribute(0, name) for name in draw.sample(list(TEXTS), draw.choice((0, 1, 1, 2))))
        values = [*group_by, *(self._aggregate() for _ in range(draw.randint(1, 3)))]
        having = (Threshold(self._aggregate(), draw.choice(OPERATORS), draw.choice((1.0, 2.0))),)
        return {
            "group_by": group_by,
            "columns": tuple(Column(f"c{n}", value) for n, value in enumerate(values)),
            "having": having if draw.random() < 0.3 else (),
        }

    def _aggregate(self):
        draw = self.draw
        if draw.random() < 0.5:
            function = draw.choice(("SUM", "AVG", "MIN", "MAX"))
            return Aggregate(function, Attribute(0, draw.choice(list(NUMBERS))))
        name = draw.choice((None, "id", "id", "plate", "color", "zone", "width"))
        return Aggregate("COUNT", name and Attribute(0, name), distinct=bool(name) and draw.random() < 0.6)


def _nested(draw, premise, depth):
    if not depth or draw.random() < 0.2:
        return premise()
    kind = draw.choice((tree.And, tree.Or, tree.Or, tree.Not))
    if kind is tree.Not:
        return tree.Not(_nested(draw, premise, depth - 1))
    return kind(tuple(_nested(draw, premise, depth - 1) for _ in range(draw.randint(2, 3))))


def _premise(draw, variable, other):
    if draw.random() < (0.1 if variable == other else 0.6):
        return _relation(draw, variable, other)
    name = draw.choice((*TEXTS, "label", "color", "plate", "confidence", *draw.sample(list(NUMBERS), 3)))
    attribute, pool, share = Attribute(variable, name), (TEXTS | NUMBERS)[name], draw.random()
    if share < 0.15:
        return tree.In(attribute, frozenset(draw.sample(pool, 2)))
    if share < 0.22:
        return tree.IsNull(attribute)
    if name in NUMBERS:
        return Compare(attribute, draw.choice(OPERATORS), draw.choice(pool))
    text = draw.choice(pool)
    if share < 0.4:
        patterns = (
            "*",
            text,
            f"{text[:2]}*",
            f"*{text[-1]}",
            f"?{text[1:]}",
            f"*{text[1:3]}*",
            f"{text[0]}*?",
        )
        return tree.Like(attribute, draw.choice(patterns))
    if name == "plate" and share < 0.55:
        return tree.Near(attribute, text)
    if name == "plate" and share < 0.8:
        return tree.Listed(attribute, draw.choice(("stolen", "permits")), draw.random() < 0.5)
    return Compare(attribute, draw.choice(("=", "=", "!=")), text)


def _relation(draw, first, second):
    if draw.random() < 0.5:
        name = draw.choice(list(NUMBERS))
        other = name if first != second and draw.random() < 0.7 else draw.choice(list(NUMBERS))
        return Compare(Attribute(first, name), draw.choice(OPERATORS), Attribute(second, other))
    name = draw.choice((*TEXTS, "plate", "color"))
    if name == "plate" and draw.random() < 0.4:
        return tree.Near(Attribute(first, name), Attribute(second, name))
    return Compare(Attribute(first, name), draw.choice(("=", "=", "!=")), Attribute(second, name))
