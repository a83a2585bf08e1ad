"""Runs a network's queries over one stream."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from roadmesh.watch.engine import snapshot
from roadmesh.watch.engine.limits import LIVE, LimitError, Limits
from roadmesh.watch.engine.network import Network, Plan
from roadmesh.watch.engine.rules import rule_for
from roadmesh.watch.engine.rules.rule import Frame, Rule
from roadmesh.watch.engine.scene import Scene
from roadmesh.watch.language.tree import Form
from roadmesh.watch.observation import Match, Observation


class Engine:
    """Ticks must rise. Queries on sightings are passed over."""

    def __init__(self, network: Network, limits: Limits = LIVE) -> None:
        self._limits = limits
        self.faults: dict[str, str] = {}
        """Why queries were dropped, by key. The caller may take them out."""
        self._frames = 0
        self._begin(network)

    @property
    def counts_empty_frames(self) -> bool:
        """Whether the next frame must be given even if it is empty."""
        return bool(self._scene.present) or any(plan.query.form is Form.RUN for plan in self._awake)

    @property
    def is_done(self) -> bool:
        """Every query has reached its LIMIT, or has been dropped."""
        return len(self._off) == len(self._network.plans)

    def frame(
        self, tick: int, observations: Sequence[Observation], likely: Iterable[Observation] = ()
    ) -> list[Match]:
        """`likely` repeats those whose plates are not yet sure, with the best reading so far."""
        network, rows = self._network, {seen.id: seen for seen in observations}
        frame = Frame(tick, observations, network, None, [])
        if len(rows) < len(observations) and network.counting:
            frame.masks = [network.judge(seen) for seen in observations]
            for plan in network.plans_in(network.counting):
                if plan.key not in self._off:
                    self._wake(plan)
        self._scene.apply(rows, frame)
        for seen in likely:
            self._scene.suppose(seen, frame)
        self._frames += 1
        if self._awake:
            self._settle(frame)
        return self._limited(frame.matches) if network.has_limits else frame.matches

    def gap(self) -> None:
        """Video is missing after the last frame."""
        self._scene.empty(self._scene.tick + 1)
        for plan, rule in self._awake.items():
            if plan.query.form is Form.RUN:
                rule.close(None)

    def advance(self, tick: int) -> list[Match]:
        """Time has passed with no frame."""
        return self._close(tick)

    def finish(self) -> list[Match]:
        return self._close(None)

    def use(self, network: Network) -> None:
        if network is self._network:
            for thing in self._scene.present.values():
                thing.reset()
        else:
            self._load(network, self._dump())

    def snapshot(self) -> bytes:
        return snapshot.encoded(self._dump())

    def restore(self, saved: bytes) -> None:
        """The network may have other queries than when it was saved."""
        self._load(self._network, json.loads(saved))

    def _begin(self, network: Network) -> None:
        self._network = network
        self._rules: dict[Plan, Rule] = {}
        self._scene = Scene(network, self._wake, self._rules)
        self._awake: dict[Plan, Rule] = {}
        self._given = Counter[str]()
        self._off: set[str] = set()
        for plan in network.plans_in(network.counting):
            self._wake(plan)  # A run may hold in an empty frame.

    def _wake(self, plan: Plan) -> Rule:
        if (rule := self._rules.get(plan)) is None:
            rule = self._rules[plan] = rule_for(plan, self._limits)
        self._awake[plan] = rule
        return rule

    def _settle(self, frame: Frame) -> None:
        awake, self._awake = self._awake, {}
        for plan, rule in awake.items():
            before = len(frame.matches)
            try:
                if plan.query.variables > 1:
                    rule.budget.refill(self._frames)
                if rule.settle(frame):
                    self._awake[plan] = rule
            except LimitError as error:
                del frame.matches[before:]
                self.faults[plan.key] = str(error)
                self._switch_off(plan)

    def _close(self, tick: int | None) -> list[Match]:
        summaries = [rule for plan, rule in self._awake.items() if plan.query.form is Form.SUMMARY]
        return self._limited([match for rule in summaries for match in rule.close(tick)])

    def _limited(self, matches: list[Match]) -> list[Match]:
        kept = []
        for match in matches:
            plan = self._network.plans[match.query]
            if plan.query.limit is None:
                kept.append(match)
            elif self._given[plan.key] < plan.query.limit:
                kept.append(match)
                self._given[plan.key] += 1
                if self._given[plan.key] == plan.query.limit:
                    self._switch_off(plan)
        return kept

    def _switch_off(self, plan: Plan) -> None:
        self._off.add(plan.key)
        self._rules.pop(plan, None)
        self._awake.pop(plan, None)
        self._scene.switch_off(plan)

    def _dump(self) -> dict[str, Any]:
        return {
            **snapshot.dump_things(self._scene.things.values(), self._network),
            "present": list(self._scene.present),
            "tick": self._scene.tick,
            "rules": {plan.key: rule.dump() for plan, rule in self._rules.items()},
            "given": dict(self._given),
            "off": sorted(self._off),
        }

    def _load(self, network: Network, state: dict[str, Any]) -> None:
        self._begin(network)
        for key in network.plans.keys() & state["off"]:
            self._switch_off(network.plans[key])
        self._given.update({key: n for key, n in state["given"].items() if key in network.plans})
        things = snapshot.load_things(state, network)
        for key, saved in state["rules"].items():
            if key in network.plans:
                self._wake(network.plans[key]).load(saved, things)
        self._scene.adopt(things.values(), state["present"], state["tick"])
