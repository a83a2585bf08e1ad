"""The part of the notification chain that is the same for every stream: who is told of what."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import accumulate
from operator import and_, itemgetter, or_

from roadmesh.watch.engine import logic
from roadmesh.watch.engine.predicates import Test, compiled
from roadmesh.watch.engine.sieves import Narrowed, Scale, Sieve, sieve
from roadmesh.watch.language import tree
from roadmesh.watch.language.tree import Clock, Form, Query
from roadmesh.watch.observation import KINDS, Kind, Lists, Observation

_KINDS_OF_OBJECT = 1024


@dataclass(frozen=True, eq=False, slots=True)
class Plan:
    """One query's place in the network. Its variables have consecutive bits."""

    key: str
    query: Query
    first_bit: int
    window: int
    """In ticks."""
    own: Sequence[tree.Condition]
    relations: Sequence[tree.Condition]
    tests: Sequence[tuple[frozenset[int], Test]]
    """Of the relations, each with its variables."""
    effort: int
    """The steps that trying one object counts as: one for each premise of the relations, and at least one."""

    @property
    def is_related(self) -> bool:
        """Whether its combinations must be tried one by one."""
        is_plain_pair = self.query.variables == 2 and not self.tests
        return self.query.form is Form.TOGETHER or (self.query.form is Form.LIVE and not is_plain_pair)

    @property
    def bits(self) -> int:
        return (1 << self.query.variables) - 1 << self.first_bit


class Network:
    """It never changes, so any number of streams and threads can share it."""

    def __init__(self, queries: Mapping[str, Query], clock: Clock, lists: Lists | None = None) -> None:
        self.clock = clock
        self.frame_ticks = round(clock.ticks_per_frame)
        self.has_limits = any(query.limit is not None for query in queries.values())
        self.plans: dict[str, Plan] = {}
        self.inputs: list[tuple[Plan, int]] = []
        """The plan and variable of each bit."""
        for key, query in queries.items():
            own, relations = logic.split(query)
            tests = [(logic.variables_of(relation), compiled(relation, lists)) for relation in relations]
            effort = max(len(list(tree.premises(tree.And(tuple(relations))))), 1)
            plan = Plan(
                key, query, len(self.inputs), query.window.ticks(clock), own, relations, tests, effort
            )
            self.plans[key] = plan
            self.inputs += [(plan, variable) for variable in range(query.variables)]
        self.recurring_inputs_in = lru_cache(_KINDS_OF_OBJECT)(self.inputs_in)
        """For bits that come again and again, as when a number wavers around a threshold."""
        self._make_sieves(lists)
        self._make_links()
        self.in_frames = self.bits_where(lambda _: True)
        self.singles = self.bits_where(lambda plan: plan.query.form is Form.OBJECT)
        self.seekers = self.singles & self.bits_where(lambda plan: logic.names_its_plates(plan.own[0]))
        """A misread seldom gives the very plate that is sought, so these need not wait until one is sure."""
        self.counting = self.bits_where(lambda plan: plan.query.form in (Form.RUN, Form.SUMMARY))
        self.need_presence = self.counting | self.bits_where(lambda plan: plan.query.form is Form.TOGETHER)
        self.related = self.bits_where(lambda plan: plan.is_related)
        """An object that stops meeting these can make no match, so their rules need not be settled."""
        self.settled_on_loss = self.counting | self.bits_where(lambda plan: plan.query.form is Form.LIVE)
        self.settled_on_loss &= ~self.related
        by_window = defaultdict[int, int](int)
        for plan in self.plans_in(self.in_frames & ~self.counting):
            by_window[plan.window] |= plan.bits
        self.windows = sorted(by_window)
        """Of the queries that remember objects."""
        self._within = list(accumulate((by_window[window] for window in self.windows), or_, initial=0))

    def forgotten_after(self, ticks: int) -> int:
        """The bits of the queries for which an object is no longer live after so long."""
        return self._within[bisect(self.windows, ticks)]

    def shortest_window(self, bits: int) -> int:
        return self.windows[bisect(self._within, False, key=lambda within: bool(within & bits)) - 1]

    def met(self, seen: Observation) -> Iterator[tuple[str, int]]:
        """The queries and variables whose own conditions hold."""
        return ((plan.key, variable) for plan, variable in self.inputs_in(self.judge(seen)))

    def judge(self, seen: Observation) -> int:
        return self.folded(reduce(and_, (sieve.mask(seen) for sieve in self.sieves), self.alternatives))

    def folded(self, mask: int) -> int:
        """From a bit for each alternative to one for each variable. The alternatives lie in layers."""
        return mask if mask <= self.layer else reduce(or_, self.layers(mask))

    def layers(self, mask: int) -> Iterator[int]:
        while mask:
            yield mask & self.layer
            mask >>= len(self.inputs)

    def unfolded(self, bits: int) -> int:
        return bits * self._first_of_each_layer

    def inputs_in(self, bits: int) -> list[tuple[Plan, int]]:
        found = []
        while bits:
            number = bits.bit_length() - 1
            found.append(self.inputs[number])
            bits ^= 1 << number
        found.reverse()
        return found

    def plans_in(self, bits: int) -> list[Plan]:
        return list(dict.fromkeys(plan for plan, _ in self.inputs_in(bits)))

    def bits_where(self, wanted: Callable[[Plan], bool]) -> int:
        """Of queries on frames."""
        return sum(plan.bits for plan in self.plans.values() if not plan.query.on_sightings and wanted(plan))

    def _make_sieves(self, lists: Lists | None) -> None:
        width, layers = len(self.inputs), 1
        self.layer, self.alternatives = (1 << width) - 1, 0
        needs = defaultdict[tuple[str, ...], dict[tree.Condition, int]](lambda: defaultdict(int))
        for number, (plan, variable) in enumerate(self.inputs):
            for layer, parts in enumerate(logic.alternatives(logic.of_first(plan.own[variable]))):
                bit, layers = 1 << (layer * width + number), max(layers, layer + 1)
                self.alternatives |= bit
                alike = defaultdict[tuple[str, ...], list[tree.Condition]](list)
                for part in parts:
                    alike[logic.reads(part)].append(part)
                for names, same in alike.items():
                    needs[names][logic.joined(tree.And, same)] |= bit
        self._first_of_each_layer = sum(1 << layer * width for layer in range(layers))
        self.sieves = [sieve(names, premises, self.alternatives, lists) for names, premises in needs.items()]
        moving = [s for s in self.sieves if any(KINDS[name] is Kind.NUMBER for name in s.names)]
        # Text seldom changes, and is compared in one go. A box changes in every frame.
        self.steady: list[Sieve] = [sieve for sieve in self.sieves if sieve not in moving]
        self.texts = itemgetter(0, *{index for sieve in self.steady for index in sieve.indexes})
        scales = [sieve for sieve in moving if isinstance(sieve, Scale)]
        self.scales_for = lru_cache(_KINDS_OF_OBJECT)(partial(_narrowed, scales))
        self.joints = [(itemgetter(*s.indexes), s) for s in moving if not isinstance(s, Scale)]

    def _make_links(self) -> None:
        self.ranked = defaultdict[tuple[str, Form], dict[int, int]](lambda: defaultdict(int))
        """By the number that relates two objects: the earlier variables' bits, by the step to the later."""
        self.watched = defaultdict[str, int](int)
        """For any other attribute that a relation reads: its variables' bits."""
        for plan in self.plans_in(self.bits_where(lambda p: p.query.form in (Form.LIVE, Form.TOGETHER))):
            for premise in tree.premises(tree.And(tuple(plan.relations))):
                first, *others = read = sorted(tree.attributes(premise), key=lambda a: a.variable)
                step = others[0].variable - first.variable if others else 0
                if step and first.name == others[0].name and KINDS[first.name] is Kind.NUMBER:
                    self.ranked[first.name, plan.query.form][step] |= 1 << plan.first_bit + first.variable
                    continue
                for attribute in read:
                    self.watched[attribute.name] |= 1 << plan.first_bit + attribute.variable


def _narrowed(scales: Sequence[Scale], bits: int) -> list[Narrowed]:
    return [scale.narrowed(bits) for scale in scales if scale.needed_by & bits]
