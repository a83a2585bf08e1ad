"""The site's pipelines by name and version, the built-in one among them."""

from roadmesh.domain.errors import NotFoundError
from roadmesh.pipelines.graph import VEHICLES, VEHICLES_YAML, built_in
from roadmesh.store.pipelines.published import Head, PipelineBook, Version
from roadmesh.store.shelves import Shelves
from roadmesh.v1 import pipelines_pb2 as pb

_LONGEST_NAME = 100


def fetch(shelves: Shelves, name: str, version: int = 0) -> pb.Pipeline:
    """With its text, for running. Version 0 is the latest."""
    head = offered(shelves, name)
    found = described(head, chosen := version_of(head, version))
    found.yaml = text_of(shelves, head.name, chosen)
    return found


def heads(shelves: Shelves) -> dict[str, Head]:
    """By name, withdrawn ones too."""
    everything = [_built_in(), *PipelineBook(shelves).all()]
    return {head.name: head for head in sorted(everything, key=lambda head: head.name)}


def named(shelves: Shelves, name: str) -> Head:
    """Names ignore case. It may be withdrawn."""
    if (key := name.strip().lower()[:_LONGEST_NAME]) == VEHICLES:
        return _built_in()
    if head := key and PipelineBook(shelves).get(key):
        return head
    raise NotFoundError(
        f"there is no pipeline {name[:_LONGEST_NAME]!r}; `roadmesh pipelines list` shows them"
    )


def offered(shelves: Shelves, name: str) -> Head:
    if (head := named(shelves, name)).withdrawn:
        raise NotFoundError(f"the pipeline {head.name} has been withdrawn")
    return head


def version_of(head: Head, number: int) -> Version:
    if number > len(head.versions):
        raise NotFoundError(f"{head.name} has no version {number}; its latest is {len(head.versions)}")
    return head.versions[number - 1]


def text_of(shelves: Shelves, name: str, version: Version) -> str:
    return VEHICLES_YAML if name == VEHICLES else PipelineBook(shelves).text(name, version)


def described(head: Head, version: Version) -> pb.Pipeline:
    """With no text and no nodes."""
    return pb.Pipeline(
        name=head.name,
        version=version.number,
        description=head.description,
        owner=head.owner,
        published_by=version.published_by,
        published_ms=version.published_ms,
        built_in=head.name == VEHICLES,
        withdrawn=head.withdrawn,
    )


def _built_in() -> Head:
    only = Version(number=1, text_id="", published_by="", published_ms=0)
    return Head(name=VEHICLES, owner="", description=built_in().description, versions=(only,))
