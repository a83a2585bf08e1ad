"""Reading metrics, from a process's page or from this one."""

import re
from pathlib import Path

from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from stack.pod import fetch

DOCS = (Path(__file__).parents[2] / "docs/metrics.md").read_text()


class Page:
    def __init__(self, text):
        self.text = text
        self.families = [f for f in text_string_to_metric_families(text) if f.name.startswith("roadmesh_")]
        self.samples = [sample for family in self.families for sample in family.samples]

    @classmethod
    def at(cls, address):
        return cls(fetch(f"http://{address}/metrics"))

    @classmethod
    def of(cls, *collector):
        return cls(generate_latest(*collector).decode())

    def __call__(self, metric, **labels):
        """The sum of the series that have these labels. There must be one."""
        found = [s for s in self.samples if s.name == f"roadmesh_{metric}"]
        values = [s.value for s in found if labels.items() <= s.labels.items()]
        assert values, (metric, labels)
        return sum(values)

    def values_of(self, label):
        return {sample.labels[label] for sample in self.samples if label in sample.labels}

    def described(self):
        """Each metric's type and labels, as the docs give them. One with no series has labels of None."""
        return {
            family.name + "_total" * (family.type == "counter"): (
                family.type,
                {label for sample in family.samples for label in sample.labels} - {"le"}
                if family.samples
                else None,
            )
            for family in self.families
        }


def documented():
    rows = re.findall(r"^\| `(roadmesh_\w+)` \| (\w+) \|([^|]*)\|", DOCS, re.MULTILINE)
    return {name: (kind, set(re.findall(r"\w+", labels))) for name, kind, labels in rows}
