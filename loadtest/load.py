"""Searches a mesh by gRPC at a steady rate, and times and checks the answers."""

import argparse
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, cycle, islice
from threading import Event
from typing import NamedTuple

from loadtest import target
from loadtest.city import City
from loadtest.harness import show
from loadtest.questions import GRID_SIDE, Answer, Question, questions
from loadtest.rig import note
from loadtest.target import LONGEST_S, Target, between, percentiles
from roadmesh import rpc
from roadmesh.client import Client, Row, Sighting
from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.plates import plate_key
from roadmesh.v1.query_pb2 import GetExtentRequest
from roadmesh.v1.query_pb2_grpc import QueryServiceStub

_SAMPLED, _WINDOWS = 100, 10
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_REACH_DEG = 0.02  # A district, of about 4 km.
_GRACE_S = 1  # Searches that are not sent by then, after the end, count as unsent.


class Ask(NamedTuple):
    kind: str
    is_right: Callable[[Client], bool]


class _Result(NamedTuple):
    kind: str
    seconds: float
    fault: str


def add_options(parser: argparse.ArgumentParser) -> None:
    target.add_options(parser)
    parser.add_argument("--rate", type=between(0.1, 1000, float), default=5, help="searches a second")
    parser.add_argument("--seconds", type=between(1, LONGEST_S), help="120 by default, and 20 with --quick")
    parser.add_argument(
        "--clients", type=between(1, 200), default=8, help="connections, each with one search at a time"
    )


def run(options: argparse.Namespace) -> dict[str, object]:
    seconds = options.seconds or (20 if options.quick else 120)
    with target.aimed(options, ["index,query"], {}) as aim, aim.client() as client:
        known = _fill(client, 20_000 if options.quick else 200_000) if aim.is_own else []
        asks = [ask for seen in _sample(aim) for ask in _asks_about(seen)]
        asks += islice(cycle(known), len(asks) // 2)
        random.Random(0).shuffle(asks)
        note(f"searching for {seconds} s")
        began_s = time.monotonic()
        results = _ask(aim, asks, options.rate, seconds, options.clients)
        elapsed_s = max(time.monotonic() - began_s, seconds)
    by_kind = defaultdict[str, list[float]](list)
    for result in results:
        by_kind[result.kind] += [] if result.fault else [result.seconds * 1000]
    times = {kind: percentiles("{}_ms", own, 50, 95, 99) for kind, own in sorted(by_kind.items()) if own}
    rows = ((kind, len(by_kind[kind]), *map(round, own.values())) for kind, own in times.items())
    show(f"{options.rate:g} searches a second", ("", "answers", "median, ms", "95%, ms", "99%, ms"), rows)
    faults = Counter(result.fault for result in results if result.fault)
    for fault, number in faults.most_common(5):
        note(f"{number} times: {fault}")
    wrong = sum(number for fault, number in faults.items() if fault.startswith("a wrong"))
    return {
        "searches_per_s": sum(map(len, by_kind.values())) / elapsed_s,
        **percentiles("{}_ms", [ms for own in by_kind.values() for ms in own], 50, 95, 99),
        "by_kind": times,
        "wrong": wrong,
        "failed": faults.total() - wrong,
        "unsent": _planned(options.rate, seconds) - len(results),
    }


def _planned(rate: float, seconds: float) -> int:
    return max(int(rate * seconds), 1)


def _ask(aim: Target, asks: Sequence[Ask], rate: float, seconds: float, clients: int) -> list[_Result]:
    """A search is timed from when it was due, so a server that holds up the next ones pays for them too."""
    numbers, stop, began_s = count(), Event(), time.monotonic()

    def work() -> list[_Result]:
        results = []
        with aim.client() as client:
            while (number := next(numbers)) < _planned(rate, seconds):
                due_s = began_s + number / rate
                if stop.wait(due_s - time.monotonic()) or time.monotonic() > began_s + seconds + _GRACE_S:
                    break
                ask = asks[number % len(asks)]
                try:
                    fault = "" if ask.is_right(client) else f"a wrong answer to {ask.kind}"
                except (InputError, UnavailableError) as error:
                    fault = str(error)
                results.append(_Result(ask.kind, time.monotonic() - due_s, fault))
        return results

    with ThreadPoolExecutor(clients) as pool:
        try:
            return [
                result for each in [pool.submit(work) for _ in range(clients)] for result in each.result()
            ]
        finally:
            stop.set()


def _sample(aim: Target) -> list[Sighting]:
    """Final sightings from across the store's period, which the searches must find again."""
    with rpc.channel(aim.server) as channel, rpc.translated(aim.server.address):
        extent = QueryServiceStub(channel).GetExtent(GetExtentRequest())
    first, last = _moment(extent.period.from_ms), _moment(extent.period.to_ms)
    found: dict[str, Sighting] = {}
    # The oldest are left out where there are others, since they may expire meanwhile.
    for window in range(_WINDOWS, -1, -1) if extent.HasField("period") else ():
        if window or not found:
            start = first + (last - first) * window / (_WINDOWS + 1)
            with aim.client() as own:  # Closing it ends the search.
                found |= {one.id: one for one in islice(own.sightings(start=start), _SAMPLED) if one.final}
    if not found:
        raise InputError(
            f"{aim.server.address} has no sightings to search for; add some, as `fleet --keep-sightings` does"
        )
    return list(found.values())


def _asks_about(seen: Sighting) -> Iterator[Ask]:
    """A count leaves out private sources, so only its form can be checked."""
    lat, lon, reach = seen.lat, seen.lon, _REACH_DEG
    area = Area(max(lat - reach, -90), max(lon - reach, -180), min(lat + reach, 90), min(lon + reach, 180))
    start, end = seen.time - _HOUR / 2, seen.time + _HOUR / 2

    def count_adds_up(client: Client) -> bool:
        found = client.count(area=area, start=start, end=end)
        return found.vehicles == found.identified + found.unidentified

    def has_every_cell(client: Client) -> bool:
        return len(list(client.congestion(area, GRID_SIDE, GRID_SIDE, start=start, end=end))) == GRID_SIDE**2

    def is_listed(client: Client) -> bool:
        minute = client.sightings(camera=seen.camera, start=seen.time, end=seen.time + _HOUR / 60)
        return seen.id in [one.id for one in minute]

    def is_matched(pattern: str, client: Client) -> bool:
        matches = client.search(pattern, start=seen.time - _DAY / 2, end=seen.time + _DAY / 2)
        return seen.id in [one.sighting.id for one in matches] or matches.more

    yield Ask("count", count_adds_up)
    yield Ask("congestion", has_every_cell)
    yield Ask("sightings", is_listed)
    if key := plate_key(seen.plate or ""):
        yield Ask("trajectory", lambda client: seen.id in [one.id for one in client.trajectory(key)])
    if 5 <= len(key) <= 20:
        yield Ask("partial plate", partial(is_matched, f"{key[:-3]}?{key[-2]}*"))


def _fill(client: Client, rows: int) -> list[Ask]:
    """Imports a city, whose counts are known."""
    note(f"importing {rows:,} sightings")
    city = City.of(rows)
    for batch in city.batches(5000):
        client.import_rows(
            Row(plate=one.plate, time=_moment(one.time_ms), lat=one.lat, lon=one.lon, camera=one.camera)
            for one in batch
        )
    return [Ask(f"known {one.query}", partial(_is_answered, one)) for one in questions(city, 20)]


def _is_answered(question: Question, client: Client) -> bool:
    area, period = question.search.area, question.search.period
    start, end = _moment(period.from_ms), _moment(period.to_ms)
    given: Answer
    if question.query == "count":
        found = client.count(area=area, start=start, end=end)
        given = dict(enumerate((found.unidentified, found.identified)))
    else:
        cells = client.congestion(area, GRID_SIDE, GRID_SIDE, start=start, end=end)
        given = {cell.row * GRID_SIDE + cell.col: cell.vehicles for cell in cells}
    return {key: number for key, number in given.items() if number} == question.answer


def _moment(time_ms: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=time_ms)
