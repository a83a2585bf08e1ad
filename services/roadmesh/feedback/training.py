"""Trains, promotes and rolls back a site's appearance model. Each is audited."""

from collections.abc import Callable
from typing import NamedTuple

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.feedback import examples
from roadmesh.inference.cache import has_export_extra, install_export_extra
from roadmesh.inference.models import Models
from roadmesh.reid.features import Features
from roadmesh.reid.heads import Heads
from roadmesh.reid.training.trial import Split, Trial, improve
from roadmesh.reid.training.versions import Version, Versions
from roadmesh.store import Store
from roadmesh.store.search import Search


class Outcome(NamedTuple):
    trial: Trial
    counts: tuple[int, int]
    """As in Split."""
    version: Version | None = None
    promoted: bool = False


def train(store: Store, config: Config, dry_run: bool, tell: Callable[[str], None]) -> Outcome:
    """The model is the whole site's, so it learns nothing from private sources."""
    if not has_export_extra():
        raise InputError(f"training needs the export extra, for torch. Install it:\n{install_export_extra()}")
    gate, heads = Gate(store, config), Heads(store.shelves)
    gate.audit("train (dry run)" if dry_run else "train", {}, needs_purpose=False)
    found = examples.collect(store, config, gate.narrow(Search(), counting=True).admits)
    split = Split.of(found.confirmed, found.rejected, found.held_out)
    if unused := len(found.pictures) - int((split.training | split.held_out).sum()):
        tell(
            f"Left out {counted(unused)}: their vehicles' verdicts contradict each other, "
            "or join a held-out vehicle to one that was trained on."
        )
    if split.shortage:
        return Outcome(Trial("too little feedback", split.shortage), split.counts)
    examples.fix_sides(store, found)
    tell(f"Training with {counted(len(found.pictures))}.")
    features, current = Features(Models(config)), heads.current()
    rival, head = heads.in_use(features.identity, features.size)
    trial = improve(features.of_crops(found.pictures), found.confirmed, found.rejected, head, found.held_out)
    assert trial.head and trial.old and trial.new
    version = Version(
        owner=caller.get().name,
        made_ms=now_ms(),
        backbone=features.identity,
        rival=rival,
        result=trial.result,
        training_vehicles=split.counts[0],
        held_out_vehicles=split.counts[1],
        rank1=trial.new.rank1,
        map=trial.new.map,
        rival_rank1=trial.old.rank1,
        rival_map=trial.old.map,
    )
    if dry_run:
        return Outcome(trial, split.counts, version)
    versions = Versions(store.shelves)
    version = versions.add(version)
    if trial.result == "better":
        gate.audit("promote model", {"from": current, "to": version.name}, needs_purpose=False)
        versions.promote(version, trial.head, current)
    return Outcome(trial, split.counts, version, trial.result == "better")


def switch(store: Store, config: Config, name: str | None) -> str:
    """To a version that was once promoted, or for None to the one that the current one replaced."""
    versions, current = Versions(store.shelves), Heads(store.shelves).current()
    name = versions.before(current) if name is None else name
    versions.check_kept(name)
    Gate(store, config).audit("switch model", {"from": current, "to": name}, needs_purpose=False)
    versions.use(name, current)
    return name
