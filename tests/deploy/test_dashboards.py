import json
import re
import subprocess
from itertools import combinations
from pathlib import Path

import yaml

from stack.dashboards import GENERATED, SELECTOR, expressions, generate
from stack.prometheus import program

ROOT = Path(__file__).parents[2]
RULES = yaml.safe_load((GENERATED.parent / "rules/roadmesh.yaml").read_text())
BOARDS = {path.stem: json.loads(text) for path, text in generate().items()}
TARGETS = [
    (panel, target) for b in BOARDS.values() for panel in b["panels"] for target in panel.get("targets", ())
]
# With their labels. The run of the chart's processes shows that Triton and the Python client export theirs.
OTHERS = {
    "up": [],
    "process_cpu_seconds_total": [],
    "process_resident_memory_bytes": [],
    "process_start_time_seconds": [],
    "nv_inference_request_failure": ["model", "reason"],
    **{
        f"nv_inference_{name}": ["model"]
        for name in ("count", "exec_count", "pending_request_count", "request_success")
    },
    **{f"nv_inference_{part}_duration_us": ["model"] for part in ("request", "queue", "compute_infer")},
}
DCGM = {"GPU_UTIL": 80, "DEC_UTIL": 30, "FB_USED": 1000, "FB_FREE": 3000, "GPU_TEMP": 60, "POWER_USAGE": 200}


def exported():
    """The labels of each metric. Another test holds docs/metrics.md to what the services export."""
    metrics = OTHERS | {f"DCGM_FI_DEV_{name}": ["hostname", "gpu"] for name in DCGM}
    rows = re.findall(
        r"^\| `(roadmesh_\w+)` \| (\w+) \|([^|]*)\|", (ROOT / "docs/metrics.md").read_text(), re.M
    )
    for name, kind, cell in rows:
        labels = re.findall(r"\w+", cell)
        parts = {"_bucket": ["le"], "_sum": [], "_count": []} if kind == "histogram" else {"": []}
        metrics |= {name + ending: labels + more for ending, more in parts.items()}
    return metrics


def test_the_chart_has_the_dashboards_that_their_sources_give():
    written = {path: path.read_text() for path in GENERATED.iterdir()}
    assert written == generate(), "run: python -m stack.dashboards"


def test_dashboards_and_alerts_read_only_metrics_and_labels_that_are_exported():
    metrics = exported()
    alerts = [rule["expr"] for group in RULES["groups"] for rule in group["rules"]]
    for query in [expression.promql for expression in expressions()] + alerts:
        names = {name for name, _ in SELECTOR.findall(query)}
        assert names and names <= set(metrics), query
        known = {label for name in names for label in metrics[name]}
        known |= {"job", "instance", "namespace", "workload", *re.findall(r'"(\w+)", "\$1"', query)}
        grouped = re.findall(r"\w+", " ".join(re.findall(r"\b(?:by|on) \(([^)]*)\)", query)))
        assert {*grouped, *re.findall(r"(\w+)(?:=~|!~|!=|=)[\"`]", query)} <= known, query


def test_no_panel_makes_up_data_where_there_is_none():
    assert not [query for query in expressions() if re.search(r"\b(vector|absent|or)\b", query.promql)]


def test_what_is_tested_is_what_grafana_is_given():
    assert len(expressions()) == len(TARGETS)
    for name, board in BOARDS.items():
        defined = {variable["name"] for variable in board["templating"]["list"]}
        assert set(re.findall(r"\$\{?([a-z]\w*)", json.dumps(board))) == defined, name


def test_no_panel_grows_with_the_number_of_cameras():
    listing = [(panel, target["expr"]) for panel, target in TARGETS if "roadmesh_camera_" in target["expr"]]
    assert listing
    for panel, query in listing:
        assert panel["type"] == "table"
        assert int(re.search(r"(?:top|bottom)k\((\d+)", query)[1]) <= 100


def test_panels_fill_the_grid_and_do_not_overlap():
    for board in BOARDS.values():
        places = [panel["gridPos"] for panel in board["panels"]]
        cells = [{(p["x"] + x, p["y"] + y) for x in range(p["w"]) for y in range(p["h"])} for p in places]
        assert not any(one & other for one, other in combinations(cells, 2))
        assert sum(map(len, cells)) == 24 * max(p["y"] + p["h"] for p in places)


def check(folder, series, queries):
    """`queries` has the value that each must give, by labels, after ten minutes."""
    test = {
        "interval": "1m",
        "input_series": [{"series": name, "values": f"{values}x10"} for name, values in series.items()],
        "promql_expr_test": [
            {
                "expr": query,
                "eval_time": "10m",
                "exp_samples": [{"labels": labels, "value": value} for labels, value in samples.items()],
            }
            for query, samples in queries.items()
        ],
    }
    (folder / "test.yaml").write_text(yaml.safe_dump({"tests": [test]}))
    command = [program("promtool"), "test", "rules", folder / "test.yaml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_gpu_panels_name_the_node_with_old_and_new_exporters(tmp_path):
    nodes = ('Hostname="old"', 'hostname="new"')
    series = {f'DCGM_FI_DEV_{name}{{gpu="0", {node}}}': f"{DCGM[name]}+0" for name in DCGM for node in nodes}
    shown = {
        "Compute in use": 80,
        "Video decoder in use": 30,
        "Memory in use": 0.25,
        "Temperature": 60,
        "Power": 200,
    }
    panels = {query.panel: query.promql for query in expressions(namespace="site") if query.needs_gpu}
    assert set(panels) == set(shown)
    queries = {
        panels[title]: {f'{{gpu="0", hostname="{node}"}}': value for node in ("old", "new")}
        for title, value in shown.items()
    }
    check(tmp_path, series, queries)


def test_the_top_line_names_the_bottleneck_of_the_chosen_site(tmp_path):
    # Seconds in each minute. Decode works longer in all than detect, but for many more streams.
    stages = {("site", "decode"): (240, 960), ("site", "detect"): (180, 240), ("other", "track"): (60, 60)}
    series = {}
    for (site, stage), (busy, streams) in stages.items():
        labels = f'{{namespace="{site}", stage="{stage}", workload="{stage}s"}}'
        series[f"roadmesh_stage_busy_seconds_total{labels}"] = f"0+{busy}"
        series[f"roadmesh_stage_stream_seconds_total{labels}"] = f"0+{streams}"
        series[f"roadmesh_stage_lag_seconds{labels}"] = f"{100 * busy // streams}+0"
    panels = {query.panel: query.promql for query in expressions(namespace="site")}
    queries = {
        panels["Bottleneck stage"]: {'{stage="detect", workload="detects"}': 0.75},
        panels["Furthest behind"]: {'{workload="detects"}': 75},
    }
    check(tmp_path, series, queries)
