"""What a service asks before it answers the current caller."""

from collections.abc import Sequence

from google.protobuf.message import Message

from roadmesh.config import Config
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store
from roadmesh.store.search import Hidden, Search


class Gate:
    """Each refusal is a DeniedError."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config

    def hidden(self) -> Hidden:
        """The sources that the caller may not see."""
        return Hidden()

    def narrow(self, search: Search, counting: bool = False) -> Search:
        """The part that the caller may see. A count also leaves out private sources, unless it names one."""
        return search

    def may_see(self, sighting: Sighting) -> bool:
        return True

    def check_manages(self, camera: str | None = None, recording: str | None = None) -> None:
        """The caller must own the source, or be an admin."""

    def audit(self, action: str, terms: Message, plates: Sequence[str] = ()) -> None:
        """Call it before answering. `plates` are those in the terms, by which they can be erased."""
