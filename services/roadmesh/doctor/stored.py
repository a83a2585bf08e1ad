"""What the store names, and this machine must have: pipelines' stages, and kept video."""

from collections.abc import Callable, Iterator
from functools import partial

from roadmesh.config import Config
from roadmesh.doctor.checks import Check, Finding, failure, ok, skipped, some, warning
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.pipelines.graph import Catalogue, inspect
from roadmesh.store import open_store
from roadmesh.store.pipelines.published import PipelineBook
from roadmesh.store.pipelines.subscriptions import SubscriptionBook
from roadmesh.store.shelves import Shelves
from roadmesh.video.policy import keeps_any
from roadmesh.video.reader import Reader
from roadmesh.video.vault import Vault

_IMPORTS_S = 30
_SHARE = "Give every process the same `storage` section, unless one data folder serves them all."
_MEND = "Mend or install it wherever control and workers run, or withdraw the pipeline."

_Examine = Callable[[Shelves, Config], Iterator[Finding]]


def pipelines(config: Config) -> Check:
    run, silence = partial(_opened, config, _pipelines), "the store or a plug-in gave no answer"
    return Check(
        "pipelines", run, "Run `roadmesh plugins list`, which says more.", "stages", silence, _IMPORTS_S
    )


def video(config: Config) -> Check:
    """For a mesh with no shared storage."""
    return Check("video", partial(_opened, config, _video), _SHARE, "kept video")


def _opened(config: Config, examine: _Examine) -> Iterator[Finding]:
    try:
        with open_store(config, create=False) as store:
            yield from examine(store.shelves, config)
    except (InputError, UnavailableError):  # The store's own check says why.
        yield skipped("store", "it cannot be read")


def _pipelines(shelves: Shelves, config: Config) -> Iterator[Finding]:
    book, catalogue, subscriptions = PipelineBook(shelves), Catalogue(config), SubscriptionBook(shelves).all()
    heads, is_sound = [head for head in book.all() if not head.withdrawn], True
    for head in heads:
        latest = len(head.versions)
        used = {one.pinned_version or latest for one in subscriptions if one.pipeline == head.name}
        for number in sorted({latest, *used}):
            for fault in inspect(book.text(head.name, head.versions[number - 1]), catalogue).faults[:1]:
                is_sound, where = False, f"version {number}" + (f", node {fault.node}" if fault.node else "")
                yield failure(head.name, f"{where}: {fault.message}", _MEND)
    if is_sound:
        yield ok("stages", f"{counted(len(heads), 'published pipeline')}, and no stage is missing or broken")


def _video(shelves: Shelves, config: Config) -> Iterator[Finding]:
    reader = Reader(vault := Vault(shelves, config))
    latest = [tape for camera in vault.cameras() for tape in reader.tapes(camera)[-1:]]
    if absent := [t.camera for t in latest if t.shared or not vault.has_objects(t, reader.pieces(t))]:
        yield failure("kept video", f"that of {some(absent)} is listed, but is not in {config.data}", _SHARE)
    elif keeps_any(config):
        found = "with no `storage` it stays in ingest's data folder, where no other machine can read it"
        yield warning("kept video", found, _SHARE)
    else:
        yield ok("kept video", "cameras keep none; uploads for tasks stay in control's data folder")
