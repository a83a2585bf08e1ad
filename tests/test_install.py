"""roadmesh as users install it: outside the checkout, unpinned, and without the export extra."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from itertools import islice
from pathlib import Path

import av
import pytest

from roadmesh.config import DEFAULT_DETECTOR
from roadmesh.domain.plates import plate_key
from roadmesh.inference.cache import prepared_detector
from tests.support import shared

CHECKOUT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
EXTRA = {re.match(r"[\w-]+", entry)[0] for entry in PROJECT["optional-dependencies"]["export"]}


def run(*command, cwd, succeeds=True, **variables):
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    environment |= {"PATH": f"{os.environ['PATH']}{os.pathsep}{BIN}"} | variables
    result = subprocess.run([*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True)
    assert (result.returncode == 0) == succeeds, result.stderr
    return result


@pytest.fixture(scope="module", params=["wheel", "git"])
def home(request, tmp_path_factory):
    """A folder with roadmesh in `env`. One kind has pip and has lost its wheel; the other has no pip."""
    home = tmp_path_factory.mktemp(f"from {request.param}")
    run(BIN / "uv", "venv", "--python", sys.executable, "env", cwd=home)
    install = (BIN / "uv", "pip", "install", "--python", "env")
    if request.param == "wheel":
        run(BIN / "uv", "build", "--wheel", "--out-dir", home, CHECKOUT, cwd=home)
        (wheel,) = home.glob("*.whl")
        run(*install, "pip", wheel, cwd=home)
        wheel.unlink()
    else:
        if not (CHECKOUT / ".git").exists():
            pytest.skip("this copy is not a git checkout")
        run(*install, f"git+{CHECKOUT.as_uri()}", cwd=home)
    return home


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "street.mp4"
    with av.open(shared("video/plate-uk-roundabout.mp4")) as whole, av.open(path, "w") as cut:
        stream = cut.add_stream_from_template(whole.streams.video[0])
        for packet in islice(whole.demux(video=0), 30):
            packet.stream = stream
            cut.mux(packet)
    return path


def test_with_cached_models_it_processes_a_video(home, clip):
    prepared_detector(DEFAULT_DETECTOR)
    options = ("--at", "1,2", "--start", "2026-03-01T08:00Z", "--data", "data", "--json")
    result = run(home / "env/bin/roadmesh", "process", clip, *options, cwd=home)
    plates = [json.loads(line)["plate"] for line in result.stdout.splitlines()]
    assert plate_key("LS15EBC") in map(plate_key, filter(None, plates))


def test_it_brings_no_torch_and_only_the_opencv_that_needs_no_display(home):
    listed = run(BIN / "uv", "pip", "list", "--python", "env", "--format", "json", cwd=home).stdout
    names = {package["name"] for package in json.loads(listed)}
    assert not names & EXTRA
    assert [name for name in names if "opencv" in name] == ["opencv-python-headless"]
    code = "import cv2; print(cv2.getBuildInformation())"
    assert re.search(r"GUI: +NONE", run(home / "env/bin/python", "-c", code, cwd=home).stdout)


def test_with_no_models_it_names_a_command_that_installs_the_extra_there(home):
    refused = run(home / "env/bin/roadmesh", "models", cwd=home, succeeds=False, ROADMESH_MODELS="empty")
    assert "needs the export extra" in refused.stderr and "Traceback" not in refused.stderr
    command = shlex.split(refused.stderr.splitlines()[-1])
    assert str(home / "env/bin/python") in command
    plan = run(*command, "--dry-run", cwd=home.parent)
    planned = set(re.findall(r"(?<= )([a-z][\w-]*?)(?:==|-)\d", plan.stdout + plan.stderr))
    assert planned >= EXTRA
    assert not planned & {"roadmesh", "opencv-python"}
