"""The bundle's report: one page, with no script and nothing from the network."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from roadmesh.cases.manifest import Manifest
from roadmesh.domain.plurals import counted

_TEMPLATE = Path(__file__).with_name("report.html.j2")


def report(manifest: Manifest) -> str:
    exhibits = manifest.exhibits
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(when=_when, sentence=_sentence, counted=counted)
    lacks: dict[tuple[str, str], list[int]] = {}
    versions: dict[str, tuple[Any, list[int]]] = {}
    sources = {}
    for exhibit in exhibits:
        for lack in exhibit.missing:
            lacks.setdefault((lack.what, lack.why), []).append(exhibit.number)
        for stage in exhibit.stages:
            versions.setdefault(stage.model_dump_json(exclude={"lineage"}), (stage, []))[1].append(
                exhibit.number
            )
        for source in exhibit.sources:
            if source.sha256 or source.recording not in sources:
                sources[source.recording] = source
    return environment.from_string(_TEMPLATE.read_text()).render(
        case=manifest, lacks=lacks, versions=versions.values(), sources=sources.values()
    )


def _when(time: str | None) -> str:
    return (time or "").replace("T", " ").removesuffix("Z")


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")
