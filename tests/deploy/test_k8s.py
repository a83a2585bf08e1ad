"""k8s/, and what is generated."""

import re

import pytest
import yaml

from stack import manifests as generated
from stack.kubernetes import CHART, ROOT, kubectl, manifests
from tests.deploy.charts import containers, of_kind, rendered, templates

PAGE = (ROOT / "docs/kubernetes.md").read_text()


def test_generated_files_are_fresh():
    assert generated.SCHEMA.read_text() == generated.schema(), "run `python -m stack.manifests`"
    assert generated.KUSTOMIZED.read_text() == generated.kustomized(), "run `python -m stack.manifests`"
    assert manifests(generated.kustomized()) == rendered("gpu")


@pytest.mark.parametrize(
    ("folder", "profile", "copies"),
    [("stores", "gpu", 3), ("stores", "split", 3), ("stores-single", "cpu", 1)],
)
def test_the_chart_s_defaults_name_what_the_operators_make(folder, profile, copies):
    stores = {one["kind"]: one for one in manifests(kubectl("kustomize", ROOT / "k8s" / folder))}
    kafka, user, datacenter = (
        stores[kind]["metadata"]["name"] for kind in ("Kafka", "KafkaUser", "CassandraDatacenter")
    )
    brokers, cassandra = stores["Kafka"]["spec"]["kafka"], stores["CassandraDatacenter"]["spec"]
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())
    assert defaults["kafka"] == {
        "servers": [f"{kafka}-kafka-bootstrap:{brokers['listeners'][0]['port']}"],
        "tls": brokers["listeners"][0]["tls"],
        "caSecret": f"{kafka}-cluster-ca-cert",
        "username": user,
        "secret": user,
    }
    assert defaults["cassandra"]["servers"] == [f"{cassandra['clusterName']}-{datacenter}-service:9042"]
    assert defaults["cassandra"]["secret"] == f"{cassandra['clusterName']}-superuser"

    (files,) = (one["data"] for one in rendered(profile) if one["metadata"]["name"] == "roadmesh-config")
    config = yaml.safe_load(files["jobs.yaml"])
    assert {
        config["kafka"]["replication"],
        config["cassandra"]["replication"],
        stores["KafkaNodePool"]["spec"]["replicas"],
        cassandra["size"],
        *(value for key, value in brokers["config"].items() if key.endswith("replication.factor")),
    } == {copies}


def test_the_page_s_kustomization_changes_what_it_says(tmp_path):
    (example,) = (
        text for text in re.findall(r"```yaml\n(.*?)```", PAGE, re.S) if "kind: Kustomization" in text
    )
    (tmp_path / "roadmesh").symlink_to(ROOT / "k8s/roadmesh")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/kustomization.yaml").write_text(example)
    built = manifests(kubectl("kustomize", tmp_path / "mine"))
    images = {one["image"] for pod in templates(built).values() for one in containers(pod)}
    assert images == {f"registry.city.example/roadmesh:0.1.0{suffix}" for suffix in ("", "-gpu")}
    assert of_kind(built, "Deployment")["vision"]["spec"]["replicas"] == 2
