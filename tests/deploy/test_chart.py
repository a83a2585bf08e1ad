"""What the chart renders."""

import re

import pytest
import typer

from roadmesh.cli.main import app
from roadmesh.config import Config
from roadmesh.mesh.placement import SERVICES, parse_services
from roadmesh.rpc.server import Server
from roadmesh.runtime.health import Health
from stack.credentials import certificates
from stack.kubernetes import CHART, OLDER_HELM, PROFILES, ROOT, manifests, render, template
from tests.deploy.charts import OTHER_DETECTOR, containers, of_kind, rendered, templates


@pytest.fixture(params=[*PROFILES, "unusual"])
def release(request):
    return rendered(request.param)


def parameters(container):
    """As roadmesh's own command line reads them."""
    command, arguments = typer.main.get_command(app), list(container["args"])
    arguments = [__file__ if word == "/etc/cameras/cameras.csv" else word for word in arguments]
    while hasattr(command, "commands"):
        command = command.commands[arguments.pop(0)]
    return command.make_context(command.name, arguments).params


def loaded(release, pod, container, folder):
    """With only the variables and files that this container has."""
    pems = certificates(folder)
    (files,) = (one["data"] for one in release if one["metadata"]["name"] == "roadmesh-config")
    text = files[container["args"][-1].removeprefix("/etc/roadmesh/")]
    volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        if "secret" in volumes.get(mount["name"], ()):
            for name, path in {"ca.crt": pems.ca, "tls.crt": pems.certificate, "tls.key": pems.key}.items():
                text = text.replace(f"{mount['mountPath']}/{name}", str(path))
    (folder / "config.yaml").write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        for variable in container["env"]:
            patch.setenv(variable["name"], variable.get("value", "0123456789abcdef"))
        return Config.load(folder / "config.yaml")


def test_every_container_s_command_and_configuration_are_accepted(release, tmp_path):
    served = set()
    for pod in templates(release).values():
        for container in (one for one in containers(pod) if one["name"] == "roadmesh"):
            given, config = parameters(container), loaded(release, pod, container, tmp_path)
            assert config.logs.format == "json"
            if container["args"][0] == "serve":
                served.update(parse_services(given["services"], has_kafka=True))
                Server(
                    config.serve, Health(), ["query"], []
                )  # Refuses unsafe settings, and binds nothing yet.
                assert (config.device == "cuda") == ("nvidia.com/gpu" in container["resources"]["limits"])
                sleep_s = container["lifecycle"]["preStop"]["sleep"]["seconds"]
                assert pod["spec"]["terminationGracePeriodSeconds"] > sleep_s + config.serve.drain_s + 15
    assert served == set(SERVICES)


def test_settings_reach_roadmesh_as_they_were_typed(tmp_path):
    release = rendered("unusual")
    front = templates(release)["front"]
    config = loaded(release, front, containers(front)[0], tmp_path)
    assert (config.console.attribution, config.console.url) == (
        'A: "b" # {{ c }}',
        "https://roadmesh.example.org",
    )
    assert (config.ingest.spool_mb, config.kafka.username, config.kafka.tls.ca) == (2_000_000, "no", None)
    assert config.serve.tls.key and config.cassandra.tls.ca


def test_no_container_can_write_its_root_and_no_secret_is_rendered(release):
    assert not of_kind(release, "Secret")
    for pod in templates(release).values():
        assert pod["spec"]["automountServiceAccountToken"] is False
        for container in containers(pod):
            assert container["securityContext"]["readOnlyRootFilesystem"] is True
            assert all(
                "valueFrom" in one for one in container["env"] if re.search("KEY|PASSWORD", one["name"])
            )


def test_each_replica_of_ingest_keeps_its_spool(release):
    for name, owner in of_kind(release, "Deployment", "StatefulSet").items():
        pod = owner["spec"]["template"]["spec"]
        spools = name != "triton" and "ingest" in pod["containers"][0]["args"][1]
        claimed = [claim["metadata"]["name"] for claim in owner["spec"].get("volumeClaimTemplates", ())]
        assert claimed == (["data"] if spools else [])
        assert spools != any(volume["name"] == "data" for volume in pod["volumes"])


def test_every_workload_has_a_budget_and_every_service_has_pods_with_its_ports(release):
    workloads = of_kind(release, "Deployment", "StatefulSet")
    assert of_kind(release, "PodDisruptionBudget").keys() == workloads.keys()
    for service in (one["spec"] for one in release if one["kind"] == "Service"):
        (pod,) = (
            pod for pod in templates(release).values() if pod["metadata"]["labels"] == service["selector"]
        )
        offered = {port["name"] for port in pod["spec"]["containers"][0]["ports"]}
        assert {port["targetPort"] for port in service["ports"]} <= offered


@pytest.mark.parametrize(("profile", "holders"), [("cpu", set()), ("gpu", {"vision"}), ("split", {"triton"})])
def test_only_pods_with_a_gpu_go_to_its_nodes_and_they_free_it_before_an_upgrade(profile, holders):
    for name, pod in templates(rendered(profile)).items():
        limits = pod["spec"]["containers"][0]["resources"]["limits"]
        marks = {"nvidia.com/gpu" in limits, "runtimeClassName" in pod["spec"], "tolerations" in pod["spec"]}
        assert marks == {name in holders}
    for name in holders:
        assert (
            of_kind(rendered(profile), "Deployment")[name]["spec"]["strategy"]["rollingUpdate"]["maxSurge"]
            == 0
        )


def test_a_worker_s_placement_adds_to_that_of_all_gpu_pods():
    pod = templates(rendered("unusual"))["vision"]["spec"]
    assert pod["nodeSelector"] == {"pool": "gpu", "zone": "a"}
    assert [toleration["key"] for toleration in pod["tolerations"]] == ["spot", "nvidia.com/gpu"]
    assert pod["containers"][0]["image"].endswith("/roadmesh:7-gpu")


def test_triton_s_name_gives_every_replica_s_address_and_its_pod_has_no_store_s_password():
    assert of_kind(rendered("split"), "Service")["triton"]["spec"]["clusterIP"] == "None"
    assert not re.search("kafka|cassandra|admin", str(templates(rendered("split"))["triton"]), re.I)


def test_another_detector_is_prepared_once_with_torch_and_read_into_a_writable_cache():
    pods = templates(render("cpu", OTHER_DETECTOR))
    job, vision, front = (containers(pods[name])[0] for name in ("models", "vision", "front"))
    assert [one["image"].endswith("-gpu") for one in (job, vision)] == [True, False]
    writable = {"name": "ROADMESH_MODELS", "value": "/data/models"}
    assert [writable in one["env"] for one in (job, vision, front)] == [True, True, True]


def test_the_ingress_sends_each_grpc_service_to_a_process_that_has_it():
    release = rendered("split")
    (api,) = (one for one in release if (one["kind"], one["metadata"]["name"]) == ("Ingress", "roadmesh-api"))
    paths = {
        path["path"]: path["backend"]["service"]["name"] for path in api["spec"]["rules"][0]["http"]["paths"]
    }
    assert paths == {
        "/roadmesh.v1.DetectService/": "roadmesh-detect",
        "/roadmesh.v1.RecognizeService/": "roadmesh-recognize",
        "/": "roadmesh-api",
    }
    front = containers(templates(release)["front"])[0]["args"][1]
    assert set(SERVICES) - set(front.split(",")) == {"decode", "detect", "track", "recognize"}


def test_the_front_leaves_tasks_to_a_worker_that_has_them():
    values = {"storage": {"claim": "shared"}, "workers": {"tasks": {"services": ["worker"], "gpu": True}}}
    pods = templates(render("gpu", values))
    assert {name for name, pod in pods.items() if "worker" in containers(pod)[0]["args"][1]} == {"tasks"}


def reaching(release, peer):
    policies = of_kind(release, "NetworkPolicy")
    return {
        name
        for name, policy in policies.items()
        if any(peer in str(rule.get("to")) for rule in policy["spec"].get("egress", ()))
    }


def test_each_pod_may_reach_only_what_it_needs():
    split, unusual = rendered("split"), rendered("unusual")
    assert reaching(split, "10.20.0.0/16") == {"front", "ingest"}
    assert reaching(split, "'triton'") == {"front", "detect", "recognize"}
    assert reaching(split, "10.30.0.0/24") == templates(split).keys()
    for store in ("roadmesh-kafka", "roadmesh-cassandra"):
        assert reaching(split, store) == templates(split).keys() - {"triton", "models"}
    assert reaching(unusual, "10.0.0.0/8") == {"front"}
    assert reaching(unusual, "0.0.0.0/0") == {"models", "vision"}


def test_an_empty_list_lets_nothing_pass():
    """To Kubernetes, a rule with no peers means everybody."""
    closed = {"ingress": {"enabled": False, "console": {"host": ""}, "api": {"host": ""}}}
    release = render("cpu", closed, {"networkPolicy": {"cameras": [], "clients": []}})
    policies = [policy["spec"] for policy in of_kind(release, "NetworkPolicy").values()]
    assert not any(policy.get("ingress") for policy in policies)
    anywhere = [rule for policy in policies for rule in policy["egress"] if not rule.get("to")]
    assert [{port["port"] for port in rule["ports"]} for rule in anywhere] == [{53}]


def test_keda_owns_the_replicas_of_what_it_scales_and_reads_a_metric_that_exists():
    release = rendered("split")
    scalers, deployments = of_kind(release, "ScaledObject"), of_kind(release, "Deployment")
    assert scalers.keys() == {name for name, one in deployments.items() if "replicas" not in one["spec"]}
    assert scalers.keys() == {"decode", "detect", "track", "recognize", "index", "watch"}
    for name, scaler in scalers.items():
        assert scaler["spec"]["scaleTargetRef"]["name"] == deployments[name]["metadata"]["name"]
        query = scaler["spec"]["triggers"][0]["metadata"]["query"]
        assert f'workload="{name}"' in query
        assert f"`{re.search(r'roadmesh_[a-z_]+', query)[0]}`" in (ROOT / "docs/metrics.md").read_text()


def test_a_changed_setting_restarts_the_pods_and_runs_the_migration_again():
    before, after = rendered("cpu"), render("cpu", {"config": {"sample_fps": 2}})
    for name, pod in templates(before).items():
        assert pod["metadata"]["annotations"] != templates(after)[name]["metadata"]["annotations"]
    assert len({of_kind(one, "Job")["migrate"]["metadata"]["name"] for one in (before, after)}) == 2


def test_helm_3_renders_the_same():
    assert manifests(template("split", version=OLDER_HELM)) == rendered("split")


def test_the_chart_has_the_package_s_version():
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.M)[1]
    assert f"\nappVersion: {version}\n" in (CHART / "Chart.yaml").read_text()
