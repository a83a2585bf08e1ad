"""AccessService."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from grpc import ServicerContext, StatusCode

from roadmesh.access import terms
from roadmesh.access.accounts import AccountBook, Key, User
from roadmesh.access.caller import ANONYMOUS, caller, role_named
from roadmesh.access.gate import Gate
from roadmesh.access.passwords import ThrottledError
from roadmesh.access.sharing import Sharing
from roadmesh.access.users import NameTakenError, Users, visible_keys
from roadmesh.config import Config
from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.v1 import access_pb2 as pb
from roadmesh.v1.access_pb2_grpc import AccessServiceServicer

_PAGE = 100
_CLOCKS_DIFFER_MS = 86_400_000  # Entries are in the order of their numbers, and only nearly of their times.


class AccessService(AccessServiceServicer):
    def __init__(self, store: Store, config: Config, registry: Registry | None = None) -> None:
        """With no registry, a camera is known only by its grants or its sightings."""
        self._store, self._config = store, config
        self._gate, self._book = Gate(store, config), AccountBook(store)
        self._users = Users(self._book, self._gate)
        self._sharing = Sharing(store, config, self._gate, self._book, registry)

    def LogIn(self, request: pb.LogInRequest, context: ServicerContext) -> pb.LogInResponse:
        try:
            session = self._users.log_in(request.user, request.password)
        except ThrottledError as error:
            context.abort(StatusCode.RESOURCE_EXHAUSTED, str(error))
        if session is None:
            context.abort(StatusCode.UNAUTHENTICATED, "the user or the password is wrong")
        key, secret = session
        return pb.LogInResponse(key=secret, expires_ms=key.expires_ms)

    def LogOut(self, request: pb.LogOutRequest, context: ServicerContext) -> pb.LogOutResponse:
        self._users.log_out()
        return pb.LogOutResponse()

    def GetCaller(self, request: pb.GetCallerRequest, context: ServicerContext) -> pb.GetCallerResponse:
        who = caller.get()
        user = self._book.latest.fresh().users.get(who.name)
        return pb.GetCallerResponse(
            user=_user(who.name, user) if user else pb.User(name=who.name, role=who.role),
            open=who.name == ANONYMOUS,
            purpose_required=self._config.access.purpose_required,
            lookback_days=self._gate.lookback_days(),
        )

    def SetUser(self, request: pb.SetUserRequest, context: ServicerContext) -> pb.SetUserResponse:
        try:
            return pb.SetUserResponse(user=_user(request.name, self._users.set(request)))
        except NameTakenError as error:
            context.abort(StatusCode.ALREADY_EXISTS, str(error))

    def ListUsers(self, request: pb.ListUsersRequest, context: ServicerContext) -> pb.ListUsersResponse:
        users = self._book.latest.fresh().users
        return pb.ListUsersResponse(users=[_user(name, users[name]) for name in sorted(users)])

    def RemoveUser(self, request: pb.RemoveUserRequest, context: ServicerContext) -> pb.RemoveUserResponse:
        self._users.remove(request.name, request.force)
        return pb.RemoveUserResponse()

    def CreateKey(self, request: pb.CreateKeyRequest, context: ServicerContext) -> pb.CreateKeyResponse:
        key, secret = self._users.create_key(request)
        return pb.CreateKeyResponse(key=_key(key), secret=secret)

    def ListKeys(self, request: pb.ListKeysRequest, context: ServicerContext) -> pb.ListKeysResponse:
        return pb.ListKeysResponse(keys=map(_key, visible_keys(self._book.latest.fresh())))

    def RevokeKey(self, request: pb.RevokeKeyRequest, context: ServicerContext) -> pb.RevokeKeyResponse:
        self._users.revoke_key(request.id)
        return pb.RevokeKeyResponse()

    def SetGrants(self, request: pb.SetGrantsRequest, context: ServicerContext) -> pb.SetGrantsResponse:
        return pb.SetGrantsResponse(grants=self._sharing.set(request))

    def ListGrants(
        self, request: pb.ListGrantsRequest, context: ServicerContext
    ) -> Iterator[pb.ListGrantsResponse]:
        return (pb.ListGrantsResponse(grants=page) for page in chunks(self._sharing.visible(), _PAGE))

    def ReadAudit(
        self, request: pb.ReadAuditRequest, context: ServicerContext
    ) -> Iterator[pb.ReadAuditResponse]:
        from_ms = request.from_ms if request.HasField("from_ms") else float("-inf")
        to_ms = request.to_ms if request.HasField("to_ms") else float("inf")
        if from_ms > to_ms:
            raise InputError("the period ends before it starts")
        self._gate.audit("read_audit", request, needs_purpose=False)
        entries = self._gate.log.newest_first(request.before)
        found = (
            entry.message()
            for entry in takewhile(lambda entry: entry.time_ms >= from_ms - _CLOCKS_DIFFER_MS, entries)
            if from_ms <= entry.time_ms < to_ms and request.user in ("", entry.user)
        )
        return (
            pb.ReadAuditResponse(entries=page) for page in chunks(islice(found, request.limit or None), _PAGE)
        )

    def VerifyAudit(self, request: pb.VerifyAuditRequest, context: ServicerContext) -> pb.VerifyAuditResponse:
        if not re.fullmatch(r"([0-9a-f]{64})?", known := request.known_hash.strip().lower()):
            raise InputError("a noted hash is 64 hexadecimal digits")
        return self._gate.log.verify(known)

    def EraseAuditTerms(
        self, request: pb.EraseAuditTermsRequest, context: ServicerContext
    ) -> pb.EraseAuditTermsResponse:
        if request.HasField("before_ms"):
            self._gate.audit("erase_audit_terms", request)
            erased = terms.erase_before(self._store, request.before_ms)
        elif plate_key(request.plate):
            self._gate.audit("erase_audit_terms", {"by": "plate"})
            erased = terms.erase_plate(self._store, request.plate)
        else:
            raise InputError("give a plate, or a time before which terms are erased")
        if erased:
            self._store.scrub()
        return pb.EraseAuditTermsResponse(erased=erased)


def _user(name: str, user: User) -> pb.User:
    return pb.User(
        name=name, role=role_named(user.role), has_password=bool(user.password_hash), disabled=user.disabled
    )


def _key(key: Key) -> pb.Key:
    return pb.Key(**key.model_dump(exclude={"is_session"}))
