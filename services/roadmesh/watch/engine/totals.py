"""GROUP BY and its aggregates, for one window."""

from itertools import product
from typing import Any

from roadmesh.watch.engine.predicates import INDEX, OPERATORS
from roadmesh.watch.language.tree import Aggregate, Attribute, Query
from roadmesh.watch.observation import Observation, shown


class _Total:
    __slots__ = ("count", "distinct", "result")

    def __init__(self, count: int = 0, result: Any = None, distinct: Any = ()) -> None:
        self.count, self.result, self.distinct = count, result, set(distinct)

    def add(self, aggregate: Aggregate, value: Any) -> None:
        function, result = aggregate.function, self.result
        self.count += 1
        if function == "COUNT":
            return
        if result is None:
            self.result = value
        elif function == "MIN":
            self.result = min(result, value)
        elif function == "MAX":
            self.result = max(result, value)
        else:
            self.result = result + value

    def value(self, aggregate: Aggregate) -> Any:
        if aggregate.function == "COUNT":
            return self.count
        return self.result / self.count if aggregate.function == "AVG" and self.count else self.result


def _each(value: Any) -> list[Any]:
    return (sorted(value) or [None]) if isinstance(value, frozenset) else [value]


class Totals:
    """An object that is in several zones is in the group of each."""

    def __init__(self, query: Query) -> None:
        self._query = query
        selected = (column.value for column in query.columns if isinstance(column.value, Aggregate))
        self._aggregates = list(dict.fromkeys([*selected, *(t.aggregate for t in query.having)]))
        self._reads = [INDEX[a.attribute.name if a.attribute else "id"] for a in self._aggregates]
        self._keys = [INDEX[attribute.name] for attribute in query.group_by]
        self._by_zone = INDEX["zone"] in self._keys
        self._groups: dict[tuple[Any, ...], tuple[list[Any], list[_Total]]] = {}
        """Each with its key as it is shown, which for a plate is as first read."""
        self.size = 0
        """Groups and distinct values."""

    def add(self, seen: Observation) -> None:
        key = tuple([seen[index] for index in self._keys])
        if self._by_zone:
            for each in product(*map(_each, key)):
                self._add(each, seen)
        else:
            self._add(key, seen)

    def rows(self) -> list[dict[str, Any]]:
        """By column, in the order of the groups' keys."""
        rows = []
        for key in sorted(self._groups, key=lambda key: [(value is None, value) for value in key]):
            labels, totals = self._groups[key]
            values: dict[Attribute | Aggregate, Any] = dict(zip(self._query.group_by, labels, strict=True))
            values |= {a: total.value(a) for a, total in zip(self._aggregates, totals, strict=True)}
            tested = ((values[t.aggregate], t) for t in self._query.having)
            if all(value is not None and OPERATORS[t.operator](value, t.number) for value, t in tested):
                rows.append({column.name: values[column.value] for column in self._query.columns})
        return rows

    def plates(self) -> list[str]:
        """Each spelling of a plate that it holds."""
        plate = INDEX["plate"]
        found = set[str | None]()
        for key, (labels, totals) in self._groups.items():
            found.update(text for n, i in enumerate(self._keys) if i == plate for text in (key[n], labels[n]))
            found.update(
                *(total.distinct for i, total in zip(self._reads, totals, strict=True) if i == plate)
            )
        return sorted(filter(None, found))

    def dump(self) -> Any:
        return [
            [key, labels, [[total.count, total.result, list(total.distinct)] for total in totals]]
            for key, (labels, totals) in self._groups.items()
        ]

    def load(self, state: Any) -> None:
        self._groups = {tuple(key): (labels, [_Total(*t) for t in totals]) for key, labels, totals in state}
        self.size = sum(1 + sum(len(t.distinct) for t in totals) for _, totals in self._groups.values())

    def _add(self, key: tuple[Any, ...], seen: Observation) -> None:
        if (group := self._groups.get(key)) is None:
            names = (attribute.name for attribute in self._query.group_by)
            labels = [shown(seen, n) if n == "plate" else value for n, value in zip(names, key, strict=True)]
            group = self._groups[key] = labels, [_Total() for _ in self._aggregates]
            self.size += 1
        for aggregate, index, total in zip(self._aggregates, self._reads, group[1], strict=True):
            found = seen[index]
            for value in found if isinstance(found, frozenset) else (found,):
                if value is None or (aggregate.distinct and value in total.distinct):
                    continue
                if aggregate.distinct:
                    total.distinct.add(value)
                    self.size += 1
                total.add(aggregate, value)
