"""Which services a process runs, and which of their stages are fused."""

from collections.abc import Collection, Sequence
from itertools import groupby

from roadmesh.domain.errors import InputError

VISION = ("decode", "detect", "track", "recognize")
PIPELINE = ("ingest", *VISION, "index")
SERVICES = (*PIPELINE, "watch", "worker", "reid", "query", "control", "console")


def parse_services(text: str | None, has_kafka: bool) -> list[str]:
    """In data-flow order. None means all."""
    named = set(SERVICES) if text is None else {name.strip().lower() for name in text.split(",")}
    if unknown := sorted(named - set(SERVICES)):
        raise InputError(f"there is no service {unknown[0]!r}; the services are {', '.join(SERVICES)}")
    if not has_kafka and named & {"ingest", "decode", "track"} and not named >= set(PIPELINE):
        raise InputError(
            f"without Kafka, {','.join(PIPELINE)} must share a process. "
            "Name them all, or give a --config with a `kafka` section"
        )
    return [name for name in SERVICES if name in named]


def fused(services: Collection[str]) -> list[Sequence[str]]:
    """The runs of neighbouring stages. Index stays apart, so that the store holds only what is committed."""
    return [list(run) for is_here, run in groupby(VISION, lambda name: name in services) if is_here]
