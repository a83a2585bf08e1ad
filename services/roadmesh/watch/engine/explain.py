"""A network, for people."""

from collections.abc import Iterator

from roadmesh.domain.plurals import counted
from roadmesh.watch.engine.network import Network, Plan
from roadmesh.watch.language.printing import text_of
from roadmesh.watch.language.tree import ALWAYS, Aggregate


def explain(network: Network) -> str:
    return "\n".join(_lines(network))


def _lines(network: Network) -> Iterator[str]:
    numbers: dict[tuple[Plan, int], dict[int, list[str]]] = {}
    count = 0
    yield "Attributes, and the premises that a change notifies"
    for sieve in network.sieves:
        yield f"  {', '.join(sieve.names)}"
        for premise, bits in sieve.premises.items():
            count += 1
            users = network.plans_in(network.folded(bits))
            shared = f"  (shared by {len(users)} queries)" if len(users) > 1 else ""
            yield f"    P{count}  {text_of(premise)}{shared}"
            for layer, layer_bits in enumerate(network.layers(bits)):
                for input in network.inputs_in(layer_bits):
                    numbers.setdefault(input, {}).setdefault(layer, []).append(f"P{count}")
    if not count:
        yield "  none"
    yield "Rules, and the premises that notify them"
    for plan in network.plans.values():
        yield f"  {plan.key}: {_title(plan)}"
        for variable, own in enumerate(plan.own):
            layers = sorted(numbers.get((plan, variable), {}).items())
            condition = "any" if own == ALWAYS else " OR ".join(" AND ".join(names) for _, names in layers)
            yield f"    {_name(plan, variable)}  {condition}"
        for relation in plan.relations:
            yield f"    between them  {text_of(relation)}"


def _name(plan: Plan, variable: int) -> str:
    return f"Object[{variable + 1}]" if plan.query.variables > 1 else "Object"


def _title(plan: Plan) -> str:
    query = plan.query
    parts = [query.form.value + (" of all cameras" if query.on_sightings else "")]
    if query.order:
        parts.append(" then ".join(_name(plan, variable) for variable in query.order))
    if query.group_by:
        parts.append(f"by {' and '.join(attribute.name for attribute in query.group_by)}")
    parts += [f"{_total(test.aggregate)} {test.operator} {test.number:.15g}" for test in query.having]
    parts.append(f"window {float(query.window.amount):.15g} {'frames' if query.window.in_frames else 's'}")
    if query.limit:
        parts.append(f"at most {counted(query.limit, 'match', 'matches')}")
    return ", ".join(parts)


def _total(total: Aggregate) -> str:
    of = total.attribute.name if total.attribute else "*"
    return f"{total.function}({'DISTINCT ' * total.distinct}{of})"
