"""Runs a case both ways, and cuts one that they disagree on down to what matters."""

import os
from collections import Counter
from dataclasses import replace

from loadtest.reevaluation import Reevaluation, every_frame
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.limits import FILE
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language import tree
from roadmesh.watch.language.tree import Clock

_TIMES = int(os.environ.get("ROADMESH_FUZZ", 1))


def seeds(count):
    """ROADMESH_FUZZ=100 tries a hundred times as many."""
    return range(count * _TIMES)


def network_of(case, queries=None):
    return Network(case.queries if queries is None else queries, Clock.of_file(case.fps), case.lists)


def engine_of(case, queries=None):
    return Engine(network_of(case, queries), FILE)


def fed(evaluator, frames):
    return [match for frame, rows in frames for match in evaluator.frame(frame, rows)]


def plainly(case):
    """With no LIMIT, since which of one frame's matches it leaves out is the engine's choice."""
    plain = Reevaluation(unlimited(case.queries), case.fps, case.lists)
    return fed(plain, every_frame(case.frames)) + plain.finish()


def unlimited(queries):
    return {key: replace(query, limit=None) for key, query in queries.items()}


def differences(queries, found, expected):
    """By query: the matches that are missing, and those that are too many."""
    wrong = {}
    for key, query in queries.items():
        given, due = ([_whole(one) for one in each if one.query == key] for each in (found, expected))
        missing, extra = Counter(due) - Counter(given), Counter(given) - Counter(due)
        if extra or [one[0] for one in given] != [one[0] for one in due][: query.limit]:
            wrong[key] = {"missing": list(missing), "extra": list(extra)}
    return wrong


def _whole(match):
    return match.tick, tuple(match.objects), tuple(sorted((match.totals or {}).items()))


def require_agreement(case, faults, seed):
    """`faults(case)` gives what is wrong with the engine's answer."""
    if faults(case):
        while smaller := next(filter(faults, _smaller(case)), None):
            case = smaller
        rows = "\n".join(str(row) for _, rows in case.frames for row in rows)
        raise AssertionError(
            f"seed {seed}, {case.fps} fps, {case.lists}\n{case.queries}\n{rows}\n{faults(case)}"
        )


def _smaller(case):
    for key in case.queries if len(case.queries) > 1 else ():
        yield replace(case, queries={k: query for k, query in case.queries.items() if k != key})
    frames = case.frames
    for n in reversed(range(len(frames))) if len(frames) > 1 else ():
        yield replace(case, frames=frames[:n] + frames[n + 1 :])
    for n, (frame, rows) in enumerate(frames):
        for m in range(len(rows)) if len(rows) > 1 else ():
            yield replace(case, frames=[*frames[:n], (frame, rows[:m] + rows[m + 1 :]), *frames[n + 1 :]])
    for key, query in case.queries.items():
        for where in _simpler(query.where):
            yield replace(case, queries=case.queries | {key: replace(query, where=where)})


def _simpler(condition):
    match condition:
        case tree.Not(part):
            yield part
            yield from map(tree.Not, _simpler(part))
        case tree.And(parts) | tree.Or(parts):
            yield from parts
            for n, part in enumerate(parts):
                if len(parts) > 2:
                    yield type(condition)(parts[:n] + parts[n + 1 :])
                for simpler in _simpler(part):
                    yield type(condition)((*parts[:n], simpler, *parts[n + 1 :]))
