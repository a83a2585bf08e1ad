"""Operators' own CustomResourceDefinitions, fetched from their makers' packages."""

import re
import shutil
from pathlib import Path

from stack.install import conda_program, installed, maven_jars, run, tool

_STRIMZI = "1.2.0"
_STRIMZI_MODELS = ("kafka.Kafka", "nodepool.KafkaNodePool", "user.KafkaUser")


def keda() -> Path:
    return _from_go("github.com/kedacore/keda/v2@v2.20.2", "config/crd/bases", "keda.sh_scaledobjects.yaml")


def prometheus_operator() -> Path:
    return _from_go(
        "github.com/prometheus-operator/prometheus-operator@v0.88.0",
        "example/prometheus-operator-crd",
        *(f"monitoring.coreos.com_{kind}.yaml" for kind in ("servicemonitors", "prometheusrules")),
    )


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


def _from_go(module: str, inside: str, *names: str) -> Path:
    def fill(folder: Path) -> None:
        folder.mkdir()
        cache = folder / "modules"
        run("env", f"GOMODCACHE={cache}", tool("go"), "mod", "download", "-modcacherw", module, cwd=folder)
        for name in names:
            shutil.copy(cache / module / inside / name, folder)
        shutil.rmtree(cache)

    return installed(re.sub(r"\W+", "-", module.split("/", 2)[2]) + "-crds", fill)
