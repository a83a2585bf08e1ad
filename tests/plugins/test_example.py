"""The example, built and installed as any package is."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from roadmesh.domain.errors import InputError
from tests.plugins.commands import PLACED, invoke, rows
from tests.plugins.installing import on_path, write_package
from tests.scenes import GREEN, film, passing

EXAMPLE = Path(__file__).parents[2] / "examples/dwell"


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    """Beside a package whose plug-in cannot be imported."""
    target = tmp_path_factory.mktemp("installed")
    install = ("pip", "install", "--quiet", "--python", sys.executable, "--no-deps", "--target", target)
    subprocess.run([sys.executable, "-m", "uv", *install, EXAMPLE], check=True)
    write_package(target, "stale", {"old": "gone:Old"})
    with on_path(target):
        yield


def test_it_is_listed_beside_the_built_in_stages_and_a_broken_one(tmp_path):
    listed = {(row["kind"], row["name"]): row for row in rows("plugins", "list", "--data", tmp_path)}
    dwell = listed["stage", "dwell"]
    assert (dwell["version"], dwell["owner"], dwell["fault"]) == ("1.0.0", "roadmesh examples", None)
    assert (dwell["reads"], dwell["writes"]) == (["frameinfo", "tracks"], ["roadmesh_dwell.Stay"])
    assert dwell["parameters"]["properties"]["at_least_s"]["minimum"] == 0
    assert listed["stage", "track"]["owner"] == "roadmesh"
    assert listed["appearance", "reid"]["version"] == "base"
    table = invoke("plugins", "list", "--data", tmp_path)
    assert "roadmesh examples" in table.stdout and "No module named 'gone'" in table.stderr


def test_its_pipeline_reports_the_car_that_stayed_long_enough(tmp_path):
    cars = [passing(None, 1, 3), passing(None, 4.5, 1.2, paint=GREEN)]
    clip, graph = film(tmp_path / "gate.mp4", cars, 7), tmp_path / "pipeline.yaml"

    def stays(parameter):
        graph.write_text((EXAMPLE / "pipeline.yaml").read_text().replace("at_least_s: 1", parameter))
        found = rows(
            "tasks", "run", graph, clip, *PLACED, "--detector", "background", "--data", tmp_path / "data"
        )
        return [row["value"]["seconds"] for row in found]

    assert stays("at_least_s: 1") == [pytest.approx(2.5, abs=0.5)]
    assert len(stays("at_least_s: 0")) == 2
    with pytest.raises(InputError, match=r"line 7.*dwell.*did you mean at_least_s"):
        stays("at_lest_s: 1")


def test_its_own_test_passes():
    runpy.run_path(EXAMPLE / "test_dwell.py")["test_only_a_long_stay_is_reported"]()


def test_the_manual_shows_its_code():
    code = (EXAMPLE / "roadmesh_dwell.py").read_text()
    assert code[code.index("class Settings") :] in (EXAMPLE.parents[1] / "docs/plugins.md").read_text()
