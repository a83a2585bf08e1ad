"""One rule for each query of several objects or frames. It hears only of objects that meet its conditions."""

from roadmesh.watch.engine.limits import Limits
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.rules.combinations import Combinations, Couples
from roadmesh.watch.engine.rules.counting import Run, Summary
from roadmesh.watch.engine.rules.pairs import Pairs
from roadmesh.watch.engine.rules.rule import Rule
from roadmesh.watch.engine.rules.sequence import Succession
from roadmesh.watch.language.tree import Form

_KINDS: dict[Form, type[Rule]] = {
    Form.LIVE: Pairs,
    Form.SEQ: Succession,
    Form.RUN: Run,
    Form.SUMMARY: Summary,
}


def rule_for(plan: Plan, limits: Limits) -> Rule:
    if plan.is_related:
        return (Couples if plan.query.variables == 2 else Combinations)(plan, limits)
    return _KINDS[plan.query.form](plan, limits)
