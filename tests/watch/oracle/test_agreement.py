"""The engine gives what the plain evaluator gives."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from loadtest.reevaluation import Reevaluation, every_frame
from loadtest.standing_queries import paper
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.events import frames_of, matches_in
from roadmesh.watch.engine.limits import FILE
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language.tree import Clock, Form, Window
from tests.support import shared
from tests.watch.oracle.cases import Case, draw_case, draw_lists
from tests.watch.oracle.comparing import (
    differences,
    engine_of,
    fed,
    network_of,
    plainly,
    require_agreement,
    seeds,
    unlimited,
)


def straight_through(case):
    engine = engine_of(case)
    found = fed(engine, every_frame(case.frames)) + engine.finish()
    return engine.faults or differences(case.queries, found, plainly(case))


@pytest.mark.parametrize("form", Form, ids=lambda form: form.name)
def test_each_form_gives_the_same_matches(form):
    drawn, matched = Counter(), Counter()
    for seed in seeds(120):
        case = draw_case(seed, [form], queries=5)
        require_agreement(case, straight_through, seed)
        drawn.update(query.variables for query in case.queries.values())
        matched.update(case.queries[key].variables for key in {match.query for match in plainly(case)})
    # Agreeing that there is nothing would prove little.
    assert matched.total() > drawn.total() / 5
    assert set(matched) == set(drawn)


def test_many_queries_in_one_network_do_not_disturb_each_other():
    for seed in seeds(40):
        require_agreement(draw_case(seed, queries=60), straight_through, seed)


def test_long_crowded_stream_loses_nothing_when_old_combinations_are_swept_out():
    for seed in seeds(12):
        case = draw_case(seed, [Form.LIVE, Form.TOGETHER], scale=4)
        pairs = {key: query for key, query in case.queries.items() if query.variables == 2}
        require_agreement(replace(case, queries=pairs), straight_through, seed)


def test_skipping_the_empty_frames_of_a_file_changes_nothing():
    def faults(case):
        return differences(case.queries, list(matches_in(engine_of(case), case.frames)), plainly(case))

    for seed in seeds(150):
        require_agreement(draw_case(seed), faults, seed)


def test_camera_counting_milliseconds_agrees_with_a_file_counting_frames():
    def faults(case):
        engine = Engine(Network(case.queries, Clock.of_camera(5), case.lists), FILE)
        found = (
            fed(engine, ((200 * frame, rows) for frame, rows in every_frame(case.frames))) + engine.finish()
        )
        in_frames = [match._replace(tick=match.tick // 200) for match in found]
        return differences(case.queries, in_frames, plainly(case))

    for seed in seeds(100):
        case = draw_case(seed)
        queries = {
            key: replace(query, window=Window(Fraction(query.window.ticks(Clock.of_file(case.fps)), 5)))
            for key, query in case.queries.items()
        }
        require_agreement(replace(case, fps=5, queries=queries), faults, seed)


def test_restored_engine_goes_on_with_the_same_matches():
    def faults(case):
        engine, found = engine_of(case), []
        for frame, rows in every_frame(case.frames):
            found += engine.frame(frame, rows)
            if random.Random(f"{seed} {frame}").random() < 0.2:
                snapshot, engine = engine.snapshot(), engine_of(case)
                engine.restore(snapshot)
        return differences(case.queries, found + engine.finish(), plainly(case))

    for seed in seeds(150):
        require_agreement(draw_case(seed), faults, seed)


def test_query_sees_the_frames_from_when_it_is_added_until_it_is_removed():
    def faults(case):
        frames, spans = list(every_frame(case.frames)), {}
        for key in case.queries:
            draw = random.Random(f"{seed} {key}")
            start, stop = sorted(frames[0][0] + draw.randrange(40) for _ in range(2))
            spans[key] = range(draw.choice((0, start)), draw.choice((stop, 10**10)))
        engine, running, found = engine_of(case, {}), {}, []
        for frame, rows in frames:
            if (due := {key: q for key, q in case.queries.items() if frame in spans[key]}) != running:
                found += engine.advance(frame)
                engine.use(network_of(case, running := due))
            found += engine.frame(frame, rows)
        found += engine.finish()
        expected = []
        for key, query in unlimited(case.queries).items():
            plain = Reevaluation({key: query}, case.fps, case.lists)
            expected += fed(plain, (frame for frame in frames if frame[0] in spans[key]))
            expected += plain.finish() if key in running else []
        return differences(case.queries, found, expected)

    for seed in seeds(150):
        require_agreement(draw_case(seed), faults, seed)


def test_objects_in_view_are_judged_by_a_watchlist_as_it_is_now():
    def faults(case):
        case = replace(case, lists=replace(case.lists))
        engine, plain = engine_of(case), Reevaluation(unlimited(case.queries), case.fps, case.lists)
        found, expected = [], []
        for frame, rows in every_frame(case.frames):
            if (draw := random.Random(f"{seed} {frame}")).random() < 0.15:
                case.lists.plates = draw_lists(draw).plates
                engine.use(network_of(case))
            found += engine.frame(frame, rows)
            expected += plain.frame(frame, rows)
        return differences(case.queries, found + engine.finish(), expected + plain.finish())

    # In the form LIVE an object that has left keeps the answer that it last had.
    for seed in seeds(100):
        require_agreement(draw_case(seed, [f for f in Form if f is not Form.LIVE], 12), faults, seed)


@pytest.mark.parametrize(("name", "fps"), [("kitti_0001", 10), ("kitti_0020", 10), ("songdo", 29.97)])
def test_papers_queries_give_the_same_matches_on_real_traffic(name, fps):
    queries = {f"{key} {w}": query for w in ("1 s", "10 s") for key, query in paper(w).items()}
    case = Case(fps, list(frames_of(shared(f"events/{name}_events.csv"))), queries)
    expected = plainly(case)
    assert not differences(queries, list(matches_in(engine_of(case), case.frames)), expected)
    assert len({queries[match.query].form for match in expected}) >= 4
