"""What is generated from the chart and for it. `python -m stack.manifests` writes it again."""

import json
import re
from typing import Any

import yaml

from roadmesh.config import Config
from stack.kubernetes import CHART, ROOT, template

SCHEMA = CHART / "values.schema.json"
KUSTOMIZED = ROOT / "k8s/roadmesh/roadmesh.yaml"

_HEADER = "# Generated from the chart's gpu profile and k8s/site.yaml, by `python -m stack.manifests`.\n"
# The chart's own values decide these, and no password may be a value.
_DECIDED = {
    "Config": {"data", "device", "server", "storage"},
    "Kafka": {"servers", "tls", "username", "password"},
    "Cassandra": {"servers", "tls", "username", "password"},
    "Triton": {"address", "tls"},
    "Console": {"listen", "url", "tls"},
    "Serve": Config().serve.model_dump().keys() - {"drain_s"},
}
_FRACTIONS = {"type": ["number", "array"], "minimum": 0, "maximum": 1}
# Validators check these, which pydantic's schema does not show.
_BY_HAND: dict[str, dict[str, Any]] = {
    "Camera": {
        "at": {
            "type": "array",
            "minItems": 2,
            "maxItems": 2,
            "items": [{"type": "number", "minimum": -limit, "maximum": limit} for limit in (90, 180)],
        },
        "masks": {
            "type": "array",
            "items": {"type": "array", "minItems": 3, "items": _FRACTIONS | {"items": _FRACTIONS}},
        },
    },
    "Console": {"tiles": {"type": "string", "pattern": r"^https?://[^\s/]+/(\S*\{(x|-?y|z)\}){3}\S*$"}},
    "Access": {
        "camera_networks": {
            "type": "array",
            "items": {"type": "string", "pattern": r"^[\da-fA-F.:]+(/\d{1,3})?$"},
        }
    },
}


def schema() -> str:
    source = yaml.safe_load((CHART.parent / "values.schema.yaml").read_text())
    source["definitions"] = {"peers": source["definitions"]["peers"]}
    source["properties"]["config"] = _config_schema()
    return (
        json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", **_closed(source)}, indent=1) + "\n"
    )


def kustomized() -> str:
    return _HEADER + re.sub(r"^(# Source: .*)?\n", "", template("gpu"), flags=re.M)


def write() -> None:
    SCHEMA.write_text(schema())
    KUSTOMIZED.write_text(kustomized())


def _config_schema() -> Any:
    root = Config.model_json_schema()

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        """With no references or nulls, for which Helm would list every alternative in its message."""
        if "$ref" in node:
            return plain(root["$defs"][node["$ref"].rpartition("/")[2]])
        if len(choices := [one for one in node.get("anyOf", ()) if one != {"type": "null"}]) == 1:
            return plain(choices[0])
        kept = {k: v for k, v in node.items() if k not in ("title", "description", "default", "required")}
        for key in ("items", "additionalProperties"):
            if isinstance(kept.get(key), dict):
                kept[key] = plain(kept[key])
        if "properties" in kept:
            decided = _DECIDED.get(node["title"], ())
            own = {name: plain(value) for name, value in kept["properties"].items() if name not in decided}
            kept["properties"] = own | _BY_HAND.get(node["title"], {})
        return kept

    return plain({key: value for key, value in root.items() if key != "$defs"})


def _closed(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    closed = {key: _closed(value) for key, value in node.items()}
    return {"type": "object", "additionalProperties": False, **closed} if "properties" in node else closed


if __name__ == "__main__":
    write()
