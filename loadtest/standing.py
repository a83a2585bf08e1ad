"""Standing queries: their speed, how their cost grows, and how soon an alert reaches a subscriber."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from loadtest import standing_queries as queries
from loadtest.harness import show
from loadtest.rig import note
from loadtest.standing_costs import against_reevaluation, costs, peak_kb
from loadtest.standing_lists import watchlist_costs
from loadtest.standing_stream import Stream, generated, recorded
from roadmesh.domain.errors import InputError

Figures = dict[str, Any]
_FPS = 10
_LONG_MINUTES, _STREAM_MINUTES = 190, 400
_SINGLES = 5


@dataclass(frozen=True)
class _Size:
    rounds: int
    """Of each event file."""
    frames: int
    long_fps: int
    """Pairs grow with the square of a window's objects, so the long stream has few frames a second."""
    relation_budget_s: float
    sightings: int
    live_s: int

    def streams(self) -> list[Stream]:
        return [*recorded(self.rounds), generated(self.frames, _FPS)]


_FULL, _QUICK = _Size(5, 12_000, 8, 15, 500_000, 60), _Size(2, 3000, 2, 3, 100_000, 25)


def run(quick: bool, only: str | None = None) -> Figures:
    if only and only not in PARTS:
        raise InputError(f"--only takes one of {', '.join(PARTS)}")
    figures: Figures = {}
    for name in [only] if only else PARTS:
        note(name)
        figures |= PARTS[name](_QUICK if quick else _FULL)
    return figures


def _operators(size: _Size) -> Figures:
    operators, streams = queries.operators("10 s"), size.streams()
    by_stream = [costs(stream, [{name: query} for name, query in operators.items()]) for stream in streams]
    rates = {name: [round(each[n].events_per_s) for each in by_stream] for n, name in enumerate(operators)}
    show("Events a second", ("", *_names(streams)), ((name, *each) for name, each in rates.items()))
    slowest = {name: min(each) for name, each in rates.items()}
    return {"events_per_s": min(slowest.values()), "events_per_s_by_operator": slowest}


def _reevaluation(size: _Size) -> Figures:
    hundred, rows, speedups, wrong = queries.mixed(100), [], {}, 0
    for stream in size.streams():
        fast, slow, differing = against_reevaluation(stream, hundred)
        speedups[stream.name], wrong = slow.cpu_s / fast.cpu_s, wrong + differing
        rates = round(fast.events_per_s), round(slow.events_per_s)
        rows.append((stream.name, fast.events, fast.matches, differing, *rates, speedups[stream.name]))
    show("100 queries", ("", "events", "matches", "wrong", "events/s", "plain, events/s", "speed-up"), rows)
    return {"speedup_vs_reevaluation": min(speedups.values()), "speedup_by_stream": speedups, "wrong": wrong}


def _queries(size: _Size) -> Figures:
    streams, ratios = size.streams(), dict[str, list[float]]()
    for name, family in queries.families(1000).items():
        # What one query costs depends on how many objects it rules out early, so several are tried.
        singles = [{key: family[key]} for key in list(family)[:_SINGLES]]
        measured = (costs(stream, [family, *singles]) for stream in streams)
        ratios[name] = [many.cpu_s / mean(one.cpu_s for one in ones) for many, *ones in measured]
    show(
        "1,000 queries against one", ("", *_names(streams)), ((name, *each) for name, each in ratios.items())
    )
    worst = {name: max(each) for name, each in ratios.items()}
    return {"cost_1000_queries_vs_1": max(worst.values()), "cost_1000_queries_by_kind": worst}


def _window(size: _Size) -> Figures:
    streams = [*recorded(size.rounds), generated(_STREAM_MINUTES * 60 * size.long_fps, size.long_fps)]
    short, long = queries.operators("5 s"), queries.operators(f"{_LONG_MINUTES} min")
    rivals = [{name: each[name]} for name in short for each in (short, long)]
    ratios: dict[str, list[float]] = {name: [] for name in short}
    rows: list[tuple[object, ...]] = []
    for stream in streams:
        measured, rows = costs(stream, rivals), []
        for name, brief, lasting in zip(short, measured[::2], measured[1::2], strict=True):
            ratios[name].append(lasting.per_event_or_match_s / brief.per_event_or_match_s)
            rows.append((name, brief.matches, lasting.matches, brief.cpu_s, lasting.cpu_s))
    header = (
        "",
        "matches, 5 s",
        f"matches, {_LONG_MINUTES} min",
        "seconds, 5 s",
        f"seconds, {_LONG_MINUTES} min",
    )
    show(f"{measured[0].events:,} generated events in {_STREAM_MINUTES} min", header, rows)
    title = f"A window of {_LONG_MINUTES} min against 5 s, for each event or match"
    show(title, ("", *_names(streams)), ((name, *each) for name, each in ratios.items()))
    worst = {name: max(each) for name, each in ratios.items()}
    return {"cost_190min_vs_5s_window": max(worst.values()), "cost_190min_by_operator": worst}


def _relations(size: _Size) -> Figures:
    """A relation is tried on pairs that may never match, so here the long window may not get to the end."""
    stream, rows, ratios = generated(_STREAM_MINUTES * 60 * size.long_fps, size.long_fps), [], {}
    short, long = queries.related("5 s"), queries.related(f"{_LONG_MINUTES} min")
    for name in short:
        brief, lasting = costs(stream, [{name: short[name]}, {name: long[name]}], size.relation_budget_s)
        ratios[name] = lasting.per_event_or_match_s / brief.per_event_or_match_s
        rows.append((name, round(lasting.frames / stream.fps / 60), lasting.matches, ratios[name]))
    title = f"CONJ with a relation: {_LONG_MINUTES} min against 5 s"
    show(title, ("", "minutes played", "matches", "cost for each event or match"), rows)
    return {"cost_190min_by_relation": ratios}


def _memory(size: _Size) -> Figures:
    hundred, lengths = queries.mixed(100), (size.frames // 2, size.frames * 5)
    short_kb, long_kb = peaks = [peak_kb(generated(frames, _FPS), hundred) for frames in lengths]
    show("Memory of 100 queries", ("frames", "peak, kB"), zip(lengths, map(round, peaks), strict=True))
    return {"memory_10x_vs_1x": long_kb / short_kb, "peak_kb": long_kb}


def _delay(size: _Size) -> Figures:
    from loadtest.standing_delay import delays

    return delays(size.live_s)


def _names(streams: Sequence[Stream]) -> list[str]:
    return [stream.name for stream in streams]


PARTS: dict[str, Callable[[_Size], Figures]] = {
    "operators": _operators,
    "reevaluation": _reevaluation,
    "queries": _queries,
    "window": _window,
    "relations": _relations,
    "memory": _memory,
    "watchlist": lambda size: watchlist_costs(size.sightings),
    "delay": _delay,
}
