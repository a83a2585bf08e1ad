import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from roadmesh.cli.main import app
from stack.dashboards import SELECTOR, generate
from stack.install import StackError, run
from stack.kubernetes import render
from stack.prometheus import program

ROOT = Path(__file__).parents[2]
FILE = ROOT / "helm/roadmesh/files/rules/roadmesh.yaml"
RULES = {
    rule["alert"]: rule for group in yaml.safe_load(FILE.read_text())["groups"] for rule in group["rules"]
}
SITE = yaml.safe_load(Path(__file__).with_name("rule_cases.yaml").read_text())


def samples(phases, step):
    """promtool's notation for a series that has each phase's value for its number of minutes."""
    level, written = 0, []
    for value, minutes in phases:
        for _ in range(minutes // step):
            level = level + float(value) * step if isinstance(value, str) else value
            written.append("_" if level is None else str(level))
    return " ".join(written)


@pytest.mark.parametrize("name", SITE["cases"])
def test_promtool_fires_just_the_alerts_of(name, tmp_path):
    case = SITE["cases"][name]
    step, before = (10, 26 * 60) if case.get("since_yesterday") else (1, 10)
    lengths = before, case.get("minutes", 40), case.get("then_healthy", 0)
    healthy, fires = SITE["healthy"], case.get("fires", {})
    series = [
        {
            "series": key.replace("{", '{namespace="site", '),
            "values": samples(zip([healthy.get(key), value, healthy.get(key)], lengths, strict=True), step),
        }
        for key, value in (healthy | case.get("values", {})).items()
    ]
    end = f"{sum(lengths) - step}m"
    # absent() gives only the labels that its selector fixes.
    alerts = [
        {
            "alertname": alert,
            "eval_time": end,
            "exp_alerts": [
                {
                    "exp_labels": RULES[alert]["labels"]
                    | labels
                    | ({} if "absent(" in RULES[alert]["expr"] else {"namespace": "site"}),
                    "exp_annotations": RULES[alert]["annotations"] | {"summary": summary},
                }
            ],
        }
        for alert, (labels, summary) in fires.items()
    ]
    ever_fired = {
        "expr": 'group by (alertname) (count_over_time(ALERTS{alertstate="firing"}[2d]))',
        "eval_time": end,
        "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1} for alert in fires],
    }
    test = {"interval": f"{step}m", "input_series": series, "alert_rule_test": alerts}
    settings = {"rule_files": [str(FILE)], "evaluation_interval": f"{step}m"}
    (tmp_path / "case.yaml").write_text(
        yaml.safe_dump(settings | {"tests": [test | {"promql_expr_test": [ever_fired]}]})
    )
    command = [program("promtool"), "test", "rules", tmp_path / "case.yaml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_alert_has_a_case_that_fires_it():
    assert {alert for case in SITE["cases"].values() for alert in case.get("fires", {})} == set(RULES)


def test_the_healthy_site_has_every_metric_that_an_alert_reads():
    read = {name for rule in RULES.values() for name, _ in SELECTOR.findall(rule["expr"])}
    assert read == {key.partition("{")[0] for key in SITE["healthy"]}


def test_every_alert_links_to_a_runbook_and_is_in_the_manual():
    runbooks = re.findall(r"^### (\w+)$", (ROOT / "docs/runbooks.md").read_text(), re.MULTILINE)
    assert sorted(runbooks) == sorted(RULES)
    manual = (ROOT / "docs/monitoring.md").read_text()
    for alert, rule in RULES.items():
        assert rule["annotations"]["runbook_url"] == f"docs/runbooks.md#{alert.lower()}"
        wait = rule.get("for", "0m").replace("m", " min")
        assert f"(runbooks.md#{alert.lower()}) | {rule['labels']['severity']} | {wait} |" in manual


def test_every_selector_can_be_narrowed_to_a_release():
    for alert, rule in RULES.items():
        for _, matchers in SELECTOR.findall(rule["expr"]):
            assert matchers.startswith('namespace=~".*"'), alert


def test_the_runbooks_name_commands_and_options_that_exist():
    text = (ROOT / "docs/runbooks.md").read_text()
    lines = re.findall(r"(?:^|`|-- )roadmesh ([a-z]+ [^`|#\n]*--[^`|#\n]*)", text, re.MULTILINE)
    assert len(lines) > 8
    root = get_command(app)
    for line in lines:
        command, words = root, line.split()
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options, line


def test_the_chart_narrows_the_rules_to_its_release_and_carries_the_dashboards(tmp_path):
    rules = {"disabled": ["RoadmeshCameraDown"], "runbookUrl": "https://wiki.example/runbooks"}
    manifests = {
        (m["kind"], m["metadata"]["name"]): m for m in render("split", {"monitoring": {"rules": rules}})
    }
    spec = manifests["PrometheusRule", "roadmesh"]["spec"]
    rendered = {rule["alert"]: rule for group in spec["groups"] for rule in group["rules"]}
    assert set(rendered) == set(RULES) - {"RoadmeshCameraDown"}
    for alert, rule in rendered.items():
        link = {"runbook_url": f"https://wiki.example/runbooks#{alert.lower()}"}
        expr = RULES[alert]["expr"].replace('namespace=~".*"', 'namespace="roadmesh", release="roadmesh"')
        assert rule == RULES[alert] | {"expr": expr, "annotations": RULES[alert]["annotations"] | link}
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(spec))
    run(program("promtool"), "check", "rules", tmp_path / "rules.yaml")
    carried = manifests["ConfigMap", "roadmesh-dashboards"]["data"]
    assert {name: json.loads(text) for name, text in carried.items()} == {
        f"roadmesh-{path.name}": json.loads(text) for path, text in generate().items()
    }


def test_disabling_an_alert_that_does_not_exist_fails_with_the_values_name():
    with pytest.raises(
        StackError, match=r"monitoring\.rules\.disabled: there is no alert RoadmeshCamerasDown"
    ):
        render("split", {"monitoring": {"rules": {"disabled": ["RoadmeshCamerasDown"]}}})
