"""Publishing and withdrawing, for the current caller."""

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import DeniedError, InputError
from roadmesh.domain.times import now_ms
from roadmesh.pipelines.graph import VEHICLES, Pipeline
from roadmesh.pipelines.published import named
from roadmesh.store.pipelines.published import Head, PipelineBook, Version
from roadmesh.store.shelves import Shelves

# Every worker holds every pipeline's list of versions.
SITE_PIPELINES, USER_PIPELINES, MAX_VERSIONS = 500, 100, 200


def publish(shelves: Shelves, gate: Gate, pipeline: Pipeline) -> Head:
    name, who, book, text_id = pipeline.name, caller.get(), PipelineBook(shelves), digest(pipeline.text)
    if name == VEHICLES:
        raise InputError(f"{VEHICLES} is the built-in pipeline; give yours another name")

    def edit(old: Head | None) -> Head:
        head = old or Head(name=name, owner=who.name)
        if not (who.is_admin or who.name == head.owner):
            raise DeniedError(f"somebody else has published a pipeline named {name}; choose another name")
        if head.withdrawn:
            head = head.changed(withdrawn=False, resumed_ms=now_ms())
        if head.versions and head.versions[-1].text_id == text_id:
            return head
        if len(head.versions) >= MAX_VERSIONS:
            raise InputError(f"a pipeline may have {MAX_VERSIONS} versions; publish this under another name")
        number = len(head.versions) + 1
        new = Version(number=number, text_id=text_id, published_by=who.name, published_ms=now_ms())
        return head.changed(versions=(*head.versions, new), description=pipeline.description)

    version = edit(old := book.get(name)).versions[-1].number
    if old is None:
        _check_room(book.all())
    gate.audit("publish_pipeline", {"pipeline": name, "version": version}, needs_purpose=False)
    book.put_text(name, text_id, pipeline.text)
    return book.change(name, edit)


def withdraw(shelves: Shelves, gate: Gate, name: str) -> None:
    head, who = named(shelves, name), caller.get()
    if head.name == VEHICLES:
        raise InputError(f"{VEHICLES} is the built-in pipeline, and cannot be withdrawn")
    if not (who.is_admin or who.name == head.owner):
        raise DeniedError(f"only the owner of the pipeline {head.name}, or an admin, may withdraw it")
    gate.audit("withdraw_pipeline", {"pipeline": head.name}, needs_purpose=False)
    PipelineBook(shelves).change(head.name, lambda old: (old or head).changed(withdrawn=True))


def _check_room(others: list[Head]) -> None:
    who = caller.get()
    own = 0 if who.is_admin else sum(head.owner == who.name for head in others)
    for holder, held, most in (("a user", own, USER_PIPELINES), ("a site", len(others), SITE_PIPELINES)):
        if held >= most:
            raise InputError(f"{holder} may have {most} pipelines, withdrawn ones included; use a name again")
