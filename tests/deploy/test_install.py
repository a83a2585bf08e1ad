"""The chart and k8s/ against a real kube-apiserver."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from stack import crds
from stack.install import StackError
from stack.kubernetes import CHART, PROFILES, ROOT, control_plane, helm, kubectl, manifests, values
from tests.deploy.charts import UNUSUAL, containers, of_kind, templates

K8S = ROOT / "k8s"
(NAMESPACE,) = manifests((K8S / "namespace.yaml").read_text())
DRY = ("apply", "--server-side", "--dry-run=server", "--validate=strict")
UNCHECKED = [
    crds.unchecked("keda.sh", "v1alpha1", "ScaledObject"),
    crds.unchecked("monitoring.coreos.com", "v1", "ServiceMonitor"),
    crds.unchecked("monitoring.coreos.com", "v1", "PrometheusRule"),
]


class Namespace:
    """Restricted, as k8s/namespace.yaml is."""

    def __init__(self, server, name):
        self.options = (server.option, f"--namespace={name}")
        self.kubectl("create", given=[NAMESPACE | {"metadata": NAMESPACE["metadata"] | {"name": name}}])

    def kubectl(self, *arguments, given=()):
        return kubectl(*self.options, *arguments, *(["--filename=-"] if given else []), given=given)

    def deploy(self, verb, profile, *overrides, chart=CHART, name="site"):
        """With no controller, a hook's job would never end."""
        with values(profile, *overrides) as files:
            return helm(*self.options, verb, name, chart, "--no-hooks", *files)

    def owners(self):
        return json.loads(self.kubectl("get", "deployments,statefulsets,jobs", "--output=json"))["items"]

    def admit_pods(self, owners):
        """As the controllers would make them. Only a pod is ever refused for its security."""
        pods = []
        for name, owner in of_kind(owners, "Deployment", "StatefulSet", "Job").items():
            spec = owner["spec"]["template"]["spec"]
            claims = [claim["metadata"]["name"] for claim in owner["spec"].get("volumeClaimTemplates", ())]
            volumes = [{"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in claims]
            spec = spec | {"volumes": spec.get("volumes", []) + volumes}
            pods.append({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
        assert self.kubectl("create", "--dry-run=server", given=pods).count(" created") == len(pods) > 0


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The server, and its answer to the split profile before it had any CRD."""
    with ThreadPoolExecutor() as pool, control_plane(tmp_path_factory.mktemp("cluster")) as server:
        strimzi = pool.submit(crds.strimzi)
        with pytest.raises(StackError) as refused:
            Namespace(server, "bare").deploy("install", "split")
        files = [f"--filename={path}" for path in (strimzi.result(), K8S / "gpu/runtimeclass.yaml")]
        kubectl(server.option, "create", *files, "--filename=-", given=UNCHECKED)
        kubectl(server.option, "wait", "--for=condition=Established", "crds", "--all")
        yield server, str(refused.value)


@pytest.fixture(scope="module")
def server(cluster):
    return cluster[0]


@pytest.fixture(scope="module")
def home(server):
    return Namespace(server, "roadmesh")


def test_a_missing_operator_is_named_with_the_value_that_needs_it(cluster):
    assert "workers.decode.autoscaling: this cluster has no KEDA" in cluster[1]
    assert "monitoring.rules.enabled: this cluster has no Prometheus operator" in cluster[1]


@pytest.mark.parametrize("profile", PROFILES)
def test_a_profile_installs_upgrades_and_rolls_back(server, profile):
    namespace = Namespace(server, profile)

    def state():
        namespace.admit_pods(owners := namespace.owners())
        config = namespace.kubectl("get", "configmap", "site-roadmesh-config", "--output=jsonpath={.data}")
        return templates(owners), json.loads(config)

    assert "https://roadmesh.example.org" in namespace.deploy("install", profile)
    pods, config = state()

    namespace.deploy("upgrade", profile, {"image": {"tag": "next"}, "config": {"sample_fps": 2}})
    new_pods, new_config = state()
    assert new_pods.keys() == pods.keys()
    assert all(":next" in containers(pod)[0]["image"] for pod in new_pods.values())
    assert "sample_fps: 2" in new_config["front.yaml"]

    helm(*namespace.options, "rollback", "site", "1", "--no-hooks")
    old_pods, old_config = state()
    assert old_config == config
    assert {name: pod["spec"] for name, pod in old_pods.items()} == {
        name: pod["spec"] for name, pod in pods.items()
    }


def test_unusual_values_and_the_longest_names_install(server):
    namespace, name = Namespace(server, "unusual"), "roadmesh-" + "x" * 26
    namespace.deploy("install", "gpu", UNUSUAL, {"workers": {"y" * 16: {"services": ["ingest"]}}}, name=name)
    hooks = manifests(helm(*namespace.options, "get", "hooks", name))
    namespace.kubectl(*DRY, given=hooks)
    namespace.admit_pods([*namespace.owners(), *hooks])


@pytest.mark.parametrize(
    ("file", "right", "wrong", "message"),
    [
        ("_pod.tpl", "allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true", "restricted"),
        ("workloads.yaml", "readinessProbe", "readynessProbe", "readynessProbe"),
    ],
)
def test_a_fault_in_a_template_would_be_caught(server, tmp_path, file, right, wrong, message):
    path = shutil.copytree(CHART, tmp_path / "chart") / "templates" / file
    path.write_text(path.read_text().replace(right, wrong))
    namespace = Namespace(server, f"fault-{message.lower()}")
    with pytest.raises(StackError, match=message):
        namespace.deploy("install", "split", chart=tmp_path / "chart")
    if message == "restricted":
        with pytest.raises(StackError, match="forbidden: violates PodSecurity"):
            namespace.admit_pods(namespace.owners())


def test_the_kustomization_and_the_gpu_check_are_accepted(home):
    home.kubectl("apply", "--server-side", f"--kustomize={K8S / 'roadmesh'}")
    home.admit_pods(home.owners())
    home.kubectl(*DRY, f"--filename={K8S / 'gpu/check.yaml'}")


@pytest.mark.parametrize("folder", ["stores", "stores-single"])
def test_the_stores_are_accepted(home, folder):
    """cass-operator's CRD is in no package that the tests can fetch, so its resource is left out."""
    stores = [
        one for one in manifests(kubectl("kustomize", K8S / folder)) if one["kind"] != "CassandraDatacenter"
    ]
    assert home.kubectl(*DRY, given=stores).count("serverside-applied") == 4
    (pool,) = (one for one in stores if one["kind"] == "KafkaNodePool")
    with pytest.raises(StackError, match="replicass"):
        home.kubectl(*DRY, given=[pool | {"spec": pool["spec"] | {"replicass": 3}}])
