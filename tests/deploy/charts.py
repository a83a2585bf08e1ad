"""Reads rendered manifests."""

from functools import cache

from stack.kubernetes import render

OTHER_DETECTOR = {
    "config": {"cameras": {"gate": {"detector": "PekingU/rtdetr_v2_r18vd"}}},
    "storage": {"claim": "shared"},
    "networkPolicy": {"huggingFace": ["0.0.0.0/0"]},
}
# What no profile has, in one release.
UNUSUAL = OTHER_DETECTOR | {
    "image": {"tag": "7", "pullSecrets": ["registry"]},
    "cameras": {"secret": "cameras"},
    "config": OTHER_DETECTOR["config"]
    | {
        "timezone": "Europe/Berlin",
        "decoder": "dali",
        "serve": {"drain_s": 60.5},
        "ingest": {"spool_mb": 2_000_000},
        "cassandra": {"tls_name": "cassandra"},
        "console": {"tiles": "https://tiles.example.org/{z}/{x}/{y}.png", "attribution": 'A: "b" # {{ c }}'},
    },
    "spool": {"sizeGi": 3000, "storageClass": "fast"},
    "kafka": {"servers": ["a.example.org:9092", "b.example.org:9092"], "caSecret": "", "username": "no"},
    "cassandra": {"tls": True, "caSecret": "cassandra-ca"},
    "api": {"type": "LoadBalancer", "tlsSecret": "api-tls"},
    "ingress": {"controller": "nginx", "className": "nginx", "api": {"host": ""}},
    "gpu": {"nodeSelector": {"pool": "gpu"}},
    "workers": {
        "vision": {"nodeSelector": {"zone": "a"}, "tolerations": [{"key": "spot", "operator": "Exists"}]}
    },
    "networkPolicy": OTHER_DETECTOR["networkPolicy"]
    | {
        "kafka": ["10.40.0.0/24"],
        "webhooks": [{"ipBlock": {"cidr": "10.0.0.0/8", "except": ["10.1.0.0/16"]}}],
    },
}


@cache
def rendered(name):
    """A profile, or `unusual`. Not to be changed."""
    return render("gpu", UNUSUAL) if name == "unusual" else render(name)


def component(manifest):
    return manifest["metadata"]["labels"].get("app.kubernetes.io/component")


def of_kind(manifests, *kinds):
    """By component."""
    return {component(one): one for one in manifests if one["kind"] in kinds}


def templates(manifests):
    owners = of_kind(manifests, "Deployment", "StatefulSet", "Job")
    return {name: owner["spec"]["template"] for name, owner in owners.items()}


def containers(template):
    return template["spec"].get("initContainers", []) + template["spec"]["containers"]
