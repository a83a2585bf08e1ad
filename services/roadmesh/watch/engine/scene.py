"""The objects of one stream, and the first half of the chain: from their attributes to the rules."""

import heapq
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import count
from operator import and_
from typing import Any

from roadmesh.watch.engine.links import Changes, Ranking
from roadmesh.watch.engine.network import Network, Plan
from roadmesh.watch.engine.rules.rule import Frame, Rule
from roadmesh.watch.engine.thing import Thing
from roadmesh.watch.observation import Match, Observation, as_match


class Scene:
    """It keeps an object only while it is in the picture, or a query remembers it."""

    def __init__(self, network: Network, wake: Callable[[Plan], Rule], rules: Mapping[Plan, Rule]) -> None:
        """`wake` gives a query's rule, and has it settled at the end of the frame."""
        self._network, self._wake, self._rules = network, wake, rules
        self.things: dict[str, Thing] = {}
        self.present: dict[str, Thing] = {}
        self.tick = 0
        """Of the last frame."""
        self._on = network.alternatives & network.unfolded(network.in_frames)
        self._expiring: list[tuple[int, int, Thing]] = []
        self._order = count()
        self._rankings = [Ranking(name, steps) for (name, _), steps in network.ranked.items()]
        self._changes = [Changes(name, bits) for name, bits in network.watched.items()]
        self._links: Sequence[Ranking | Changes] = [*self._rankings, *self._changes]

    def adopt(self, things: Iterable[Thing], present: Iterable[str], tick: int) -> None:
        """Takes over objects whose rules know of them already."""
        self.things = {thing.id: thing for thing in things}
        self.present, self.tick = {id: self.things[id] for id in present}, tick
        for ranking in self._rankings:
            ranking.passes(self.things.values())
        for changes in self._changes:
            list(changes.changed(self.things.values()))
        for thing in list(self.things.values()):
            if thing.id not in self.present:
                self._schedule(thing)

    def switch_off(self, plan: Plan) -> None:
        self._on &= ~self._network.unfolded(plan.bits)
        for thing in self.things.values():
            self._set_mask(thing, thing.mask & ~plan.bits)
            thing.held &= ~plan.bits
            thing.reset()

    def apply(self, rows: Mapping[str, Observation], frame: Frame) -> None:
        network, present, tick = self._network, self.present, frame.tick
        if network.windows and tick - self.tick >= network.windows[0]:
            self.empty(tick)
        elif present.keys() != rows.keys():
            for id in [id for id in present if id not in rows]:
                self._depart(present.pop(id), tick)
        if self._expiring and self._expiring[0][0] <= tick:
            self.expire(tick)
        self.tick = tick
        texts, joints = network.texts, network.joints
        for id, seen in rows.items():
            thing = present.get(id) or self._arrive(seen)
            if (text := texts(seen)) != thing.texts:
                self._read_text(thing, seen)
                thing.texts = text
            elif not joints:
                for index, low, high in thing.calm:
                    if not low <= seen[index] < high:  # type: ignore[operator]
                        break
                else:
                    thing.seen = seen
                    continue
            thing.seen, wide, thing.calm = seen, thing.open, []
            if wide:
                for index, edges, stretches in thing.scales:
                    mask, stretch = stretches[bisect(edges, seen[index])]  # type: ignore[type-var]
                    wide &= mask
                    thing.calm.append(stretch)
                if joints:
                    wide = self._read_joints(thing, wide)
            if wide != thing.wide:
                self._conclude(thing, wide, frame)
        if self._links:
            self._follow_links()

    def suppose(self, seen: Observation, frame: Frame) -> None:
        """An object of this frame again, with the plate that it is likely to have."""
        network, thing = self._network, self.present[seen.id]
        if found := network.judge(seen) & network.seekers & self._on & ~thing.held:
            frame.matches += [Match(plan.key, frame.tick, (seen,)) for plan in network.plans_in(found)]
            thing.held |= found
            thing.reset()

    def empty(self, tick: int) -> None:
        """Everything leaves the picture."""
        while self.present:
            self._depart(self.present.popitem()[1], tick)

    def expire(self, tick: int) -> None:
        while self._expiring and self._expiring[0][0] <= tick:
            due, _, thing = heapq.heappop(self._expiring)
            if thing.due != due:
                continue
            thing.due = None
            if thing.id in self.present:
                continue
            over = thing.held & self._network.forgotten_after(tick - thing.last)
            for plan, _ in self._network.recurring_inputs_in(over & ~self._network.singles):
                if rule := self._rules.get(plan):
                    rule.forget(thing)
            self._set_mask(thing, thing.mask & ~over)
            thing.held ^= over
            self._schedule(thing)

    def _arrive(self, seen: Observation) -> Thing:
        thing = self.present[seen.id] = self.things.get(seen.id) or Thing(seen, self.tick)
        self.things[seen.id] = thing
        return thing

    def _depart(self, thing: Thing, tick: int) -> None:
        thing.last = self.tick
        thing.reset()
        self._tell(thing, thing.mask & ~self._network.need_presence, tick)
        thing.held &= ~self._network.counting
        self._schedule(thing)

    def _schedule(self, thing: Thing) -> None:
        if not thing.held:
            del self.things[thing.id]
            thing.due = None
            return
        due = thing.last + self._network.shortest_window(thing.held)
        if thing.due is None or due < thing.due:
            thing.due = due
            heapq.heappush(self._expiring, (due, next(self._order), thing))

    def _read_text(self, thing: Thing, seen: Observation) -> None:
        network, old = self._network, thing.seen
        if thing.texts is None:
            thing.parts = [sieve.mask(seen) for sieve in network.steady]
        else:
            for number, sieve in enumerate(network.steady):
                if any(old[index] != seen[index] for index in sieve.indexes):
                    thing.parts[number] = sieve.mask(seen)
        allowed = reduce(and_, thing.parts, self._on)
        thing.scales = network.scales_for(allowed)
        thing.open = allowed & ~network.unfolded(thing.held & network.singles) if thing.held else allowed

    def _read_joints(self, thing: Thing, wide: int) -> int:
        for number, (read, sieve) in enumerate(self._network.joints):
            if wide & sieve.needed_by:
                values: Any = read(thing.seen)
                if thing.joints.get(number, (None,))[0] != values:
                    thing.joints[number] = values, sieve.mask(thing.seen)
                wide &= thing.joints[number][1]
        return wide

    def _conclude(self, thing: Thing, wide: int, frame: Frame) -> None:
        network = self._network
        mask = network.folded(wide)
        if reported := mask & network.singles:
            objects, tick, add = (thing.seen,), frame.tick, frame.matches.append
            for plan, _ in network.inputs_in(reported):
                add(as_match((plan.key, tick, objects, None)))
            thing.held |= reported
            rest = ~network.unfolded(reported)
            thing.open, wide, mask = thing.open & rest, wide & rest, mask ^ reported
        thing.wide = wide
        if mask != thing.mask:
            self._tell(thing, mask, frame.tick)

    def _tell(self, thing: Thing, mask: int, tick: int) -> None:
        network, lost, gained = self._network, thing.mask & ~mask, mask & ~thing.mask
        if lost:
            for plan, variable in network.recurring_inputs_in(lost & network.settled_on_loss):
                self._wake(plan).leave(variable, thing, tick)
            for plan, variable in network.recurring_inputs_in(lost & network.related):
                self._rules[plan].leave(variable, thing, tick)
            self._set_mask(thing, mask)
        if gained:
            for plan, variable in network.recurring_inputs_in(gained):
                self._wake(plan).enter(variable, thing)
            thing.held |= mask
            thing.mask = mask

    def _set_mask(self, thing: Thing, mask: int) -> None:
        thing.mask = mask
        for link in self._links:
            if not mask & link.bits:
                link.drop(thing)

    def _follow_links(self) -> None:
        inputs_in, things = self._network.recurring_inputs_in, self.present.values()
        for changes in self._changes:
            for thing in changes.changed(things):
                for plan, variable in inputs_in(thing.mask & changes.bits):
                    self._wake(plan).reconsider({variable: thing})
        for ranking in self._rankings:
            for mover, passed in ranking.passes(things):
                for step, bits in ranking.steps:
                    as_first, as_second = mover.mask & bits, mover.mask >> step & bits
                    for other in passed:
                        if both := as_first & other.mask >> step:
                            for plan, variable in inputs_in(both):
                                self._wake(plan).reconsider({variable: mover, variable + step: other})
                        if both := as_second & other.mask:
                            for plan, variable in inputs_in(both):
                                self._wake(plan).reconsider({variable: other, variable + step: mover})
