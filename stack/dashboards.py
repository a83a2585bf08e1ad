"""Writes the chart's Grafana dashboards from their short form in helm/dashboards."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml
from pydantic import BaseModel, ConfigDict

SOURCES = Path(__file__).parents[1] / "helm/dashboards"
GENERATED = SOURCES.parent / "roadmesh/files/dashboards"
SELECTOR = re.compile(r"\b((?:roadmesh|nv|process|DCGM)_\w+|up|ALERTS)\b(?:\{((?:\$\{[^}]*\}|[^}])*)\})?")
"""A metric's name, and its matchers."""

_COLUMNS = 24
_DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}


class _Source(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Panel(_Source):
    title: str
    about: str
    kind: Literal["timeseries", "stat", "bargauge", "table"] = "timeseries"
    unit: str = "short"
    queries: dict[str, str]
    """By legend. A table has one, named for its column. `[]` stands for Grafana's interval for rates."""
    limits: tuple[float, float] | None = None
    """The values at which it turns orange and red. They fall if less is worse."""
    needs_gpu: bool = False


class Dashboard(_Source):
    title: str
    about: str
    filters: dict[str, str] = {}
    """The first value of each text box, by its variable. A box holds a regular expression."""
    rows: dict[str, list[list[Panel]]]
    """By heading, lines of panels that share the width."""


class Expression(NamedTuple):
    dashboard: str
    panel: str
    promql: str
    needs_gpu: bool


def sources() -> dict[str, Dashboard]:
    return {
        path.stem: Dashboard(**yaml.safe_load(path.read_text())) for path in sorted(SOURCES.glob("*.yaml"))
    }


def expressions(window: str = "5m", **variables: str) -> list[Expression]:
    """Every query of every panel, as Grafana sends it. Variables that are not given match everything."""
    variables |= {"__rate_interval": window, "__range": window}

    def filled(query: str) -> str:
        return re.sub(r"\$\{?([a-z_]+)(?::raw\})?", lambda name: variables.get(name[1], ".*"), _promql(query))

    return [
        Expression(name, panel.title, filled(query), panel.needs_gpu)
        for name, dashboard in sources().items()
        for lines in dashboard.rows.values()
        for line in lines
        for panel in line
        for query in panel.queries.values()
    ]


def generate() -> dict[Path, str]:
    return {
        GENERATED / f"{name}.json": json.dumps(_dashboard(name, dashboard), indent=1) + "\n"
        for name, dashboard in sources().items()
    }


def _promql(query: str) -> str:
    def scoped(selector: re.Match[str]) -> str:
        if selector[1].startswith("DCGM_"):  # Its exporter runs in a namespace of its own.
            return selector[0]
        matchers = ", ".join(filter(None, ['namespace=~"$namespace"', selector[2]]))
        return f"{selector[1]}{{{matchers}}}"

    return SELECTOR.sub(scoped, " ".join(query.split())).replace("[]", "[$__rate_interval]")


def _dashboard(name: str, dashboard: Dashboard) -> dict[str, Any]:
    namespace = {
        "name": "namespace",
        "label": "Namespace",
        "type": "query",
        "datasource": _DATASOURCE,
        "query": 'label_values(up{job="roadmesh"}, namespace)',
        "refresh": 2,
        "includeAll": True,
        "allValue": ".*",  # Also matches series that have no such label, outside Kubernetes.
        "current": {"text": "All", "value": "$__all"},
    }
    datasource = {"name": "datasource", "label": "Prometheus", "type": "datasource", "query": "prometheus"}
    boxes = [
        {"name": variable, "label": f"{variable.capitalize()} (regex)", "type": "textbox", "query": first}
        | {"current": {"text": first, "value": first}}
        for variable, first in dashboard.filters.items()
    ]
    others = {"type": "dashboards", "tags": ["roadmesh"], "includeVars": True, "keepTime": True}
    return {
        "uid": f"roadmesh-{name}",
        "title": f"roadmesh: {dashboard.title}",
        "description": dashboard.about,
        "tags": ["roadmesh"],
        "schemaVersion": 39,
        "graphTooltip": 1,
        "refresh": "30s",
        "time": {"from": "now-1h", "to": "now"},
        "links": [others],
        "templating": {"list": [datasource, namespace, *boxes]},
        "panels": [{"id": number, **panel} for number, panel in enumerate(_laid_out(dashboard), 1)],
    }


def _laid_out(dashboard: Dashboard) -> Iterator[dict[str, Any]]:
    top = 0
    for heading, lines in dashboard.rows.items():
        whole = {"x": 0, "y": top, "w": _COLUMNS, "h": 1}
        yield {"type": "row", "title": heading, "collapsed": False, "panels": [], "gridPos": whole}
        top += 1
        for line in lines:
            height = 4 if all(panel.kind == "stat" for panel in line) else 8
            edges = [_COLUMNS * place // len(line) for place in range(len(line) + 1)]
            for panel, left, right in zip(line, edges, edges[1:], strict=False):
                yield _panel(panel) | {"gridPos": {"x": left, "y": top, "w": right - left, "h": height}}
            top += height


def _panel(panel: Panel) -> dict[str, Any]:
    graph = panel.kind == "timeseries"
    targets = [
        {"refId": chr(ord("A") + place), "expr": _promql(query), "legendFormat": legend}
        | {
            "range": graph,
            "instant": not graph,
            "format": "table" if panel.kind == "table" else "time_series",
        }
        for place, (legend, query) in enumerate(panel.queries.items())
    ]
    field: dict[str, Any] = {"unit": panel.unit, "min": 0, "thresholds": _thresholds(panel.limits)}
    latest = {"reduceOptions": {"calcs": ["lastNotNull"], "values": False}}
    more: dict[str, Any] = {}
    match panel.kind:
        case "timeseries":
            field["custom"] = {"fillOpacity": 10, "showPoints": "never"}
            more["options"] = {"legend": {"showLegend": True}, "tooltip": {"mode": "multi", "sort": "desc"}}
        case "stat":
            named = any("{{" in legend for legend in panel.queries)
            more["options"] = latest | {
                "graphMode": "none",
                "textMode": "value_and_name" if named else "value",
            }
        case "bargauge":
            field["displayName"] = "${__series.name}"  # Or a lone bar would have no name.
            more["options"] = latest | {"orientation": "horizontal", "displayMode": "basic"}
        case "table":
            [column] = panel.queries
            # The unit is for the value alone: a camera's id may look like a number.
            unit = [{"id": "unit", "value": field.pop("unit")}]
            overrides = [{"matcher": {"id": "byName", "options": column}, "properties": unit}]
            more["fieldConfig"] = {"defaults": field, "overrides": overrides}
            columns = {"excludeByName": {"Time": True}, "renameByName": {"Value": column}}
            more["transformations"] = [{"id": "organize", "options": columns}]
    return {
        "type": panel.kind,
        "title": panel.title,
        "description": " ".join(panel.about.split()),
        "datasource": _DATASOURCE,
        "targets": targets,
        "fieldConfig": {"defaults": field, "overrides": []},
        **more,
    }


def _thresholds(limits: tuple[float, float] | None) -> dict[str, Any]:
    if limits is None:
        return {"mode": "absolute", "steps": [{"color": "blue", "value": None}]}
    colors = ["green", "orange", "red"] if limits[0] <= limits[1] else ["red", "orange", "green"]
    steps = zip(colors, [None, *sorted(limits)], strict=True)
    return {"mode": "absolute", "steps": [{"color": color, "value": value} for color, value in steps]}


if __name__ == "__main__":
    GENERATED.mkdir(parents=True, exist_ok=True)
    for path, text in generate().items():
        path.write_text(text)
