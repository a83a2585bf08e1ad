"""An engine's objects, as JSON values."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from roadmesh.watch.engine.network import Network
from roadmesh.watch.engine.predicates import INDEX
from roadmesh.watch.engine.thing import Thing
from roadmesh.watch.observation import Observation, observe

_ZONE = INDEX["zone"]


def dump_things(things: Iterable[Thing], network: Network) -> dict[str, Any]:
    """Bits are numbered afresh, among those in use, so the size does not depend on the number of queries."""
    used: dict[tuple[str, int], int] = {}

    @cache
    def numbers(bits: int) -> list[int]:
        return [
            used.setdefault((plan.key, variable), len(used)) for plan, variable in network.inputs_in(bits)
        ]

    rows = [[_plain(thing.seen), thing.last, numbers(thing.mask), numbers(thing.held)] for thing in things]
    return {"things": rows, "variables": list(used)}


def load_things(state: Mapping[str, Any], network: Network) -> dict[str, Thing]:
    plans = network.plans
    bits = [
        1 << plans[key].first_bit + variable if key in plans else 0 for key, variable in state["variables"]
    ]
    things = {}
    for seen, last, mask, held in state["things"]:
        thing = Thing(_observation(seen), last)
        thing.mask, thing.held = (sum(bits[number] for number in numbers) for numbers in (mask, held))
        things[thing.id] = thing
    return things


def encoded(state: Mapping[str, Any]) -> bytes:
    return json.dumps(state, separators=(",", ":")).encode()


def without_plate(snapshot: bytes, is_erased: Callable[[Observation], bool]) -> bytes:
    """The objects stay, as ones whose plates were not read. So do totals, under another name."""
    state = json.loads(snapshot)
    for row in state["things"]:
        if (seen := _observation(row[0])).plate_text and is_erased(seen):
            row[0] = _plain(seen._replace(plate=None, plate_text=None))
    for rule in state["rules"].values():
        if isinstance(rule, dict):
            plates = rule["plates"]
            erased = {p for p in plates if is_erased(observe("", state["tick"], None, None, None, plate=p))}
            rule["totals"] = _renamed(rule["totals"], erased)
            rule["plates"] = [plate for plate in plates if plate not in erased]
    return encoded(state)


def _renamed(value: Any, erased: set[str]) -> Any:
    if isinstance(value, list):
        return [_renamed(each, erased) for each in value]
    return "erased" if value in erased else value


def _plain(seen: Observation) -> list[Any]:
    return [*seen[:_ZONE], sorted(seen.zone), *seen[_ZONE + 1 :]]


def _observation(values: list[Any]) -> Observation:
    return Observation._make([*values[:_ZONE], frozenset(values[_ZONE]), *values[_ZONE + 1 :]])
