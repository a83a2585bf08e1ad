"""What each write of the protocol makes of a sighting's standing version."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from roadmesh.domain.sighting import Sighting
from roadmesh.store.cassandra.versions import KEEP_CROP, Version
from roadmesh.store.protocol import Revision


class Change(NamedTuple):
    revision: Revision | None
    recording: str
    sighting: Sighting | None = None
    crop: Any = None
    amends_us: int | None = None


def put(revisions: Sequence[Sighting], crop: bytes | None, old: Version | None) -> Change | None:
    """Only the last revision that counts is written."""
    change, last, kept = None, old.revision if old else None, KEEP_CROP
    for sighting in revisions:
        revision = Revision.of(sighting)
        if revision.replaces(last):
            if last and not revision.same_run(last):
                kept = None
            change, last = Change(revision, sighting.recording, sighting, crop or kept), revision
    return change


def retract(revisions: Sequence[Sighting], old: Version | None) -> Change | None:
    change = put(revisions, None, old)
    return change and Change(change.revision, change.recording)


def rewrite(sighting: Sighting, old: Version | None) -> Change | None:
    revision = Revision.of(sighting)
    if old and old.sighting and old.sighting != sighting and revision.may_rewrite(Revision.of(old.sighting)):
        return Change(revision, sighting.recording, sighting, KEEP_CROP, old.written_us)
    return None


def remove(old: Version | None) -> Change | None:
    """It leaves a version with no revision, so that the id's next write gets a later timestamp."""
    return Change(None, "") if old and old.revision else None


def drop_other_runs(recording: str, run: Revision, old: Version | None) -> Change | None:
    if old and old.revision and old.recording == recording and not old.revision.same_run(run):
        return remove(old)
    return None
