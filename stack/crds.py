"""CustomResourceDefinitions for the kinds that the chart and k8s/ use."""

from pathlib import Path

from stack.install import conda_program, installed, maven_jars, run
from stack.kubernetes import Manifest

_STRIMZI = "1.2.0"
_STRIMZI_MODELS = ("kafka.Kafka", "nodepool.KafkaNodePool", "user.KafkaUser")


def unchecked(group: str, version: str, kind: str) -> Manifest:
    """Lets the server take a kind whose real CRD is in no package. It accepts any field."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


def strimzi() -> Path:
    """Its jars hold no CRDs, so they are made as its own build makes them."""

    def fill(folder: Path) -> None:
        jars = maven_jars(f"io.strimzi:crd-generator:{_STRIMZI}", f"io.strimzi:api:{_STRIMZI}")
        java = conda_program("openjdk", "21").with_name("java")
        versions = [
            word
            for key in ("crd-api-version", "api-versions", "storage-version")
            for word in (f"--{key}", "v1")
        ]
        models = [f"io.strimzi.api.kafka.model.{name}={folder / name}.yaml" for name in _STRIMZI_MODELS]
        folder.mkdir()
        generator = ("-cp", jars[0].with_name("*"), "io.strimzi.crdgenerator.CrdGenerator")
        run(java, *generator, "--target-kube", "1.16+", *versions, "--yaml", *models)

    return installed(f"strimzi-crds-{_STRIMZI}", fill)
