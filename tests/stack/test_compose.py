"""What can be checked with no Docker engine."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import typer

from roadmesh.cli.main import app
from roadmesh.config import Config
from roadmesh.mesh.placement import SERVICES, parse_services
from roadmesh.rpc.server import Server
from roadmesh.runtime.health import Health
from stack.install import conda_program

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
VARIABLES = {"ROADMESH_API_KEY": "0123456789abcdef0123", "TRITON_IMAGE": "tritonserver:25.10-py3"}


def compose_config(files, variables):
    options = [word for name in files for word in ("--file", name)]
    command = [conda_program("docker-compose", "5.5.1"), "--env-file", os.devnull, *options]
    return subprocess.run(
        [*command, "config", "--format", "json"], cwd=ROOT, env=variables, capture_output=True, text=True
    )


@pytest.fixture(scope="module", params=[[], ["docker/gpu.yaml"]], ids=["cpu", "gpu"])
def project(request):
    result = compose_config(["compose.yaml", *request.param], VARIABLES)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def test_there_is_no_default_key():
    result = compose_config(["compose.yaml"], VARIABLES | {"ROADMESH_API_KEY": ""})
    assert result.returncode != 0
    assert "ROADMESH_API_KEY" in result.stderr


def test_ports_are_published_on_loopback_only(project):
    ports = [port for service in project["services"].values() for port in service.get("ports", ())]
    assert {port.get("host_ip") for port in ports} == {"127.0.0.1"}


def test_the_commands_are_roadmesh_s_and_run_every_service_once(project):
    served = []
    for service in project["services"].values():
        if "build" in service:
            name, *arguments = service["command"]
            given = typer.main.get_command(app).commands[name].make_context(name, arguments).params
            assert str(given["config"]) == service["configs"][0]["target"]
            served += parse_services(given["services"], has_kafka=True) if name == "serve" else []
    assert sorted(served) == sorted(SERVICES)


def test_the_configuration_is_accepted_and_names_the_containers(project, monkeypatch):
    for name, value in project["services"]["front"]["environment"].items():
        monkeypatch.setenv(name, value)
    config = Config.load(Path(project["configs"]["roadmesh"]["file"]))
    Server(config.serve, Health(), ["query"], [])  # Refuses unsafe settings, and binds nothing yet.
    addresses = [*config.kafka.servers, *config.cassandra.servers, config.triton.address]
    assert {address.split(":")[0] for address in addresses} <= set(project["services"])
    assert config.serve.listen.endswith(f":{project['services']['front']['ports'][0]['target']}")


def test_the_images_end_as_a_user_other_than_root(project):
    stages = dict(re.findall(r"^FROM \S+ AS (\w+)$(.*?)(?=^FROM |\Z)", DOCKERFILE, re.M | re.S))
    for service in project["services"].values():
        if "build" in service:
            assert re.search(r"\nUSER [1-9]\d*\s*$", stages[service["build"]["target"]])


def test_the_build_is_given_what_it_copies_and_installs():
    copied = {
        name for line in re.findall(r"^COPY (?!--)(.*) \S+$", DOCKERFILE, re.M) for name in line.split()
    }
    assert copied == set(re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)
    extras = {name for names in re.findall(r'"\.\[(.*)\]"', DOCKERFILE) for name in names.split(",")}
    assert extras <= set(
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    )
