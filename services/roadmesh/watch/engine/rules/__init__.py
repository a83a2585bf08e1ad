"""One rule for each query of several objects or frames. It hears only of objects that meet its conditions."""

from roadmesh.watch.engine.limits import Limits
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.rules.combinations import Combinations
from roadmesh.watch.engine.rules.counting import Run, Summary
from roadmesh.watch.engine.rules.pairs import Pairs
from roadmesh.watch.engine.rules.rule import Rule
from roadmesh.watch.engine.rules.sequence import Succession
from roadmesh.watch.language.tree import Form


def rule_for(plan: Plan, limits: Limits) -> Rule:
    form = plan.query.form
    if form is Form.LIVE and plan.query.variables == 2 and not plan.relations:
        return Pairs(plan, limits)
    kinds: dict[Form, type[Rule]] = {Form.SEQ: Succession, Form.RUN: Run, Form.SUMMARY: Summary}
    return kinds.get(form, Combinations)(plan, limits)
