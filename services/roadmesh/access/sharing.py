"""Showing and changing a source's grants."""

from collections.abc import Iterator

from roadmesh.access.accounts import AccountBook
from roadmesh.access.caller import CERTIFICATE_PREFIX, KEY_PREFIX, caller
from roadmesh.access.gate import Gate
from roadmesh.access.grants import SITE, Grant, Source, check_not_live, has_sightings
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id, check_name
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.v1 import access_pb2 as pb

MAX_GRANTEES = 200


class Sharing:
    def __init__(
        self, store: Store, config: Config, gate: Gate, book: AccountBook, registry: Registry | None
    ) -> None:
        self._store, self._config, self._gate = store, config, gate
        self._book, self._registry = book, registry

    def visible(self) -> Iterator[pb.Grants]:
        who, hidden = caller.get(), self._gate.hidden()
        for source, grant in self._gate.grants.all():
            if grant != SITE and grant.is_listed_for(who) and grant.camera not in hidden.cameras:
                # Who else works on a case is for its owner to know.
                users = grant.users if grant.is_managed_by(who) else {who.name} & set(grant.users)
                yield _message(source, grant.changed(users=tuple(users)))

    def set(self, request: pb.SetGrantsRequest) -> pb.Grants:
        source = self._source(request)
        if request.private and source.kind == "recording":
            check_not_live(self._store, source.id, "make the camera private instead")
        check_known(self._book, [*request.add_users, *filter(None, [request.owner])])

        def edit(old: Grant | None) -> Grant:
            grant = old or SITE
            users = sorted({*grant.users, *request.add_users} - set(request.remove_users))
            if len(users) > MAX_GRANTEES:
                raise InputError(f"a source may be granted to {MAX_GRANTEES} users")
            if strangers := set(request.remove_users) - set(grant.users):
                check_known(self._book, sorted(strangers))  # A misspelt name would leave the grant in force.
            return grant.changed(
                users=tuple(users),
                owner=request.owner if request.HasField("owner") else grant.owner,
                private=request.private if request.HasField("private") else grant.private,
                unlisted=grant.unlisted and not request.HasField("private"),
            )

        edit(self._gate.grants.get(source))
        self._gate.audit("set_grants", request, needs_purpose=False)
        return _message(source, self._gate.grants.change(source, edit))

    def _source(self, request: pb.SetGrantsRequest) -> Source:
        if request.HasField("camera"):
            source = Source("camera", check_id(request.camera))
            is_listed = source.id in {
                *self._config.cameras,
                *(self._registry.cameras() if self._registry else ()),
            }
        elif request.recording:
            source, is_listed = Source("recording", check_name(request.recording, "a recording's id")), False
        else:
            raise InputError("name a camera or a recording")
        self._gate.check_manages(**{source.kind: source.id})
        if not (is_listed or self._gate.grants.get(source) or has_sightings(self._store, source)):
            raise NotFoundError(f"there is no {source}")
        return source


def check_known(book: AccountBook, names: list[str]) -> None:
    users = book.latest.fresh().users
    for name in names:
        # Another process's configuration may hold the key or the certificate.
        if check_name(name, "a user's name") not in users and not name.startswith(
            (KEY_PREFIX, CERTIFICATE_PREFIX)
        ):
            raise NotFoundError(f"there is no user {name!r}")


def _message(source: Source, grant: Grant) -> pb.Grants:
    message = pb.Grants(name=grant.name, owner=grant.owner, private=grant.private, users=grant.users)
    setattr(message, source.kind, source.id)
    return message
