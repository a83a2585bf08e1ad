"""Reaching the privacy service, and naming a recording as a person would."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from roadmesh.cli.connecting import connected
from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sha256_of
from roadmesh.domain.times import format_time
from roadmesh.v1 import privacy_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.v1.privacy_pb2_grpc import PrivacyServiceStub

COLUMNS = ("id", "name", "camera", "from", "to", "removed")
_ID_CHARS, _SHORTEST_ID, _SHOWN = 24, 6, 10
_Recording = pb.ListRecordingsResponse.Recording


def open_privacy(config: Config, purpose: str = "") -> AbstractContextManager["PrivacyServiceStub"]:
    from roadmesh.privacy.service import PrivacyService
    from roadmesh.v1.privacy_pb2_grpc import PrivacyServiceStub

    return connected(config, PrivacyServiceStub, PrivacyService, purpose)


def listed(service: "PrivacyServiceStub", camera: str | None) -> list[_Recording]:
    replies = service.ListRecordings(pb.ListRecordingsRequest())
    return [one for reply in replies for one in reply.recordings if camera in (None, one.camera)]


def recording_row(one: _Recording) -> dict[str, object]:
    ends = (None, None) if one.removed else map(format_time, (one.period.from_ms, one.period.to_ms))
    return dict(zip(COLUMNS, (one.id, one.name, one.camera or None, *ends, one.removed), strict=True))


def recording_id(service: "PrivacyServiceStub", text: str, camera: str | None) -> str:
    """`text` is a file, which is known by its content, or else a file's name, an id, or the start of one."""
    known, is_file = listed(service, camera), _is_file(text)
    if is_file:
        found = _by_content(Path(text), known)
    else:
        found = [one for one in known if text in (one.id, one.name)]
        found = found or [one for one in known if len(text) >= _SHORTEST_ID and one.id.startswith(text)]
    if len(found) == 1:
        return found[0].id
    if found:
        rows = map(recording_row, found[:_SHOWN])
        choices = "".join(f"\n  {r['id']}  {r['camera'] or '-'}  {r['from'] or 'removed'}" for r in rows)
        raise InputError(f"{len(found)} recordings match {text!r}; give --camera, or an id:{choices}")
    if len(text) == _ID_CHARS and not (camera or text.strip("0123456789abcdef")):
        return text  # An import that was cut short has sightings, and may not be listed.
    what = f"has the content of the file {text}" if is_file else f"is called {text!r}"
    of_camera = f" of camera {camera!r}" if camera else ""
    raise InputError(f"no recording or import{of_camera} {what}; `roadmesh amend --list` shows them")


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:
        return False


def _by_content(path: Path, known: list[_Recording]) -> list[_Recording]:
    from roadmesh.index.rows import Source
    from roadmesh.ingest.probe import probe

    try:
        content = probe(path).content_hash
        return [one for one in known if one.id == digest(one.camera, content)]
    except InputError:
        imported = Source(path.name, sha256_of(path)).recording
        return [one for one in known if one.id == imported]
