"""Taking a source's name, or showing a right to it, before adding to it."""

from roadmesh.access.caller import Caller, caller
from roadmesh.access.grants import SITE, Grant, GrantBook, Source, has_sightings
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError
from roadmesh.store import Store

MAX_OWNED_CAMERAS = 1000


class Claims:
    """What an admin adds openly is the site's. It needs no record, and so no store."""

    def __init__(self, store: Store, config: Config, grants: GrantBook) -> None:
        self._store, self._config, self._grants = store, config, grants

    def camera(
        self,
        id: str,
        private: bool = False,
        registered: bool = False,
        unlisted: bool = False,
        only_if_new: bool = False,
    ) -> Grant:
        """For its owner, its grantees and admins. A new one becomes the caller's, and may be `unlisted`."""
        who, source = caller.get(), Source("camera", id)
        if who.is_admin and not (private or unlisted):
            return SITE

        def claimed(old: Grant | None) -> Grant:
            if old is None and not (registered or self.is_used(id)):
                self._check_room(who)
                return Grant(owner=who.name, private=private, unlisted=unlisted)
            if not (old := old or SITE).includes(who):
                raise DeniedError(f"{source} is not yours; pick another name, or ask its owner for a grant")
            return _made_private(source, old, who) if private and not only_if_new else old

        return self._grants.change(source, claimed)

    def recording(self, id: str, name: str, private: bool, camera: str = "") -> None:
        """For its owner and admins, since sending it again replaces its sightings."""
        who, source = caller.get(), Source("recording", id)
        name = name.encode(errors="replace").decode()  # A file's name need not be text.
        if who.is_admin and not (private or name):
            return
        if who.is_admin and not private and self._grants.get(source) in (None, SITE):
            return

        def claimed(old: Grant | None) -> Grant:
            if old is None and not has_sightings(self._store, source):
                return Grant(name=name, owner=who.name, private=private, camera=camera, began_private=private)
            if not (old := old or SITE).is_managed_by(who):
                raise DeniedError(
                    "somebody else has added this file already; only they or an admin may again"
                )
            old = old.changed(name=old.name or name)
            return _made_private(source, old, who) if private else old

        self._grants.change(source, claimed)

    def is_used(self, camera: str) -> bool:
        return camera in self._config.cameras or has_sightings(self._store, Source("camera", camera))

    def reserve(self, camera: str) -> None:
        """Keeps the name of a camera that leaves the registry, whose video may yet be indexed."""
        self._grants.change(Source("camera", camera), lambda old: old or SITE)

    def hold(self, source: Source) -> None:
        """For video that is only kept. It has no sighting by which its name would stay the site's."""
        if self._grants.get(source) is None:
            self._grants.change(source, lambda old: old or SITE)

    def show(self, camera: str, grant: Grant) -> None:
        """It is no longer only the name of a private upload."""
        if grant.unlisted:
            self._grants.change(Source("camera", camera), lambda old: (old or SITE).changed(unlisted=False))

    def _check_room(self, who: Caller) -> None:
        owned = sum(grant.owner == who.name for grant in self._grants.latest.known().cameras.values())
        if owned >= MAX_OWNED_CAMERAS and not who.is_admin:
            raise DeniedError(f"a user may own {MAX_OWNED_CAMERAS:,} cameras; ask an admin to add more")


def _made_private(source: Source, grant: Grant, who: Caller) -> Grant:
    if not (grant.private or grant.is_managed_by(who)):
        raise DeniedError(f"only the owner of {source}, or an admin, may make it private")
    return grant.changed(private=True)
