"""Every RPC, with no key and with each role."""

from pathlib import Path

import grpc
import pytest
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub

import stack
from roadmesh import rpc
from roadmesh.access import rules
from roadmesh.access.service import AccessService
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import access_pb2 as pb
from roadmesh.v1.access_pb2_grpc import AccessServiceStub
from tests.access.sites import METHODS, PASSWORD, PROTOS, Site
from tests.rpc.servers import KEY, add_user, channel, serving, status

# Whether no key, a consumer, a developer and an admin get past the door.
EXPECTED = {
    "LogIn": "++++",
    "LogOut": "-+++",
    "GetCaller": "-+++",
    "SetUser": "-+++",
    "ListUsers": "---+",
    "RemoveUser": "---+",
    "CreateKey": "-+++",
    "ListKeys": "-+++",
    "RevokeKey": "-+++",
    "SetGrants": "-+++",
    "ListGrants": "-+++",
    "ReadAudit": "---+",
    "VerifyAudit": "---+",
    "EraseAuditTerms": "---+",
    "RegisterCamera": "-+++",
    "ListCameras": "-+++",
    "PauseCameras": "-+++",
    "ResumeCameras": "-+++",
    "RemoveCameras": "-+++",
    "ImportCameras": "---+",
    "Detect": "--++",
    "Recognize": "--++",
    "Import": "--++",
    "PushVideo": "-+++",
    "PushFrame": "-+++",
    "ListCameraHealth": "-+++",
    "GetLatestFrame": "-+++",
    "GetHealth": "-+++",
    "AcceptView": "-+++",
    "Amend": "-+++",
    "ListRecordings": "-+++",
    "CreateHold": "---+",
    "ListHolds": "---+",
    "ExportHold": "---+",
    "ReleaseHold": "---+",
    "ExportPlate": "---+",
    "ErasePlate": "---+",
    "Sightings": "-+++",
    "Trajectory": "-+++",
    "Count": "-+++",
    "Congestion": "-+++",
    "Search": "-+++",
    "Journeys": "-+++",
    "Companions": "-+++",
    "Clones": "-+++",
    "Export": "-+++",
    "GetCrop": "-+++",
    "GetExtent": "-+++",
    "Runs": "-+++",
    "RecordingSightings": "-+++",
    "GetStatus": "-+++",
    "AddQuery": "-+++",
    "ListQueries": "-+++",
    "RemoveQuery": "-+++",
    "ExplainQueries": "-+++",
    "TryQuery": "-+++",
    "ListAlerts": "-+++",
    "SubscribeAlerts": "-+++",
    "GetAlertCrop": "-+++",
    "ReviewAlert": "-+++",
    "SetWebhook": "---+",
    "ListWebhooks": "---+",
    "RemoveWebhook": "---+",
    "TestWebhook": "---+",
    "SetWatchlist": "-+++",
    "ImportWatchlist": "-+++",
    "ChangeEntries": "-+++",
    "ListWatchlists": "-+++",
    "ListEntries": "-+++",
    "RemoveWatchlist": "-+++",
    "GetLayout": "-+++",
    "SetLayout": "-+++",
    "CountCrossings": "-+++",
    "GetRegistry": "-+++",
    "ListPipelines": "-+++",
    "GetPipeline": "-+++",
    "Subscribe": "-+++",
    "Unsubscribe": "-+++",
    "RetrySubscription": "-+++",
    "ListSubscriptions": "-+++",
    "ReadResults": "-+++",
    "CreateTask": "-+++",
    "GetTask": "-+++",
    "ListTasks": "-+++",
    "CancelTask": "-+++",
    "RetryTask": "-+++",
    "RemoveTask": "-+++",
    "ListTaskResults": "-+++",
    "ExportTaskResults": "-+++",
    "ListVideo": "-+++",
    "KeepVideo": "-+++",
    "GetClip": "-+++",
    "RemoveVideo": "-+++",
    "ExportCase": "-+++",
    "FindCase": "-+++",
    "FindVehicles": "-+++",
    "Similar": "-+++",
    "GetFeedback": "-+++",
    "Correct": "-+++",
    "Judge": "-+++",
    "Undo": "-+++",
    "ListFeedback": "-+++",
    "GetPicture": "-+++",
    "CheckPipeline": "--++",
    "PublishPipeline": "--++",
    "WithdrawPipeline": "--++",
    "ExportTrainingSet": "--++",
}
_OF_THE_REQUEST = {"INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION"}


def outcome(site, user, name):
    fields = {
        "LogIn": {"user": "ann", "password": PASSWORD},
        "SetUser": {"name": user},
        "SetLayout": {"camera": f"{user}-gate"},
        "AcceptView": {"camera": f"{user}-gate"},
    }.get(name, {})
    answers = site.with_key(site.keys.get(user, "")).open(name, [fields])
    try:
        next(answers, None)  # A subscription never ends.
        answers.cancel()
    except grpc.RpcError as error:
        if error.code().name not in _OF_THE_REQUEST:
            assert error.code().name == ("PERMISSION_DENIED" if user else "UNAUTHENTICATED"), (name, error)
            return "-"
    return "+"


def test_every_rpc_admits_exactly_its_roles(site):
    protos = Path(__file__).parents[2].glob("protos/roadmesh/v1/*.proto")
    assert sorted(path.stem for path in protos if "\nservice " in path.read_text()) == PROTOS
    site.ann.SetUser(name="ann", password=PASSWORD)
    for user in ("bob", "dev"):
        getattr(site, user).RegisterCamera(camera={"id": f"{user}-gate"})
    found = {
        name: "".join(outcome(site, user, name) for user in ("", "bob", "dev", "ann")) for name in METHODS
    }
    assert found == EXPECTED
    assert len(rules.RULES) == len(EXPECTED) + 1


def test_reflection_needs_a_key(site):
    ask, request = (
        ServerReflectionStub(site.channel).ServerReflectionInfo,
        ServerReflectionRequest(list_services=""),
    )
    assert list(ask(iter([request]), metadata=rpc.headers(site.keys["bob"], "")))
    with status("UNAUTHENTICATED"):
        list(ask(iter([request])))


def test_method_with_no_rule_is_refused_even_to_an_admin(site, monkeypatch):
    monkeypatch.delitem(rules.RULES, "/roadmesh.v1.QueryService/Count")
    with status("PERMISSION_DENIED", "no role"):
        site.ann.Count()


def test_configured_key_is_an_admins_unless_it_is_given_a_role(tmp_path):
    serve = {"api_keys": {"all": KEY, "van": KEY.upper()}, "key_roles": {"van": "consumer"}}
    with Site(tmp_path, serve=serve) as site:
        assert site.with_key(KEY).GetCaller().user == pb.User(name="key:all", role=pb.ROLE_ADMIN)
        assert site.with_key(KEY.upper()).GetCaller().user == pb.User(name="key:van", role=pb.ROLE_CONSUMER)
        assert site.bob.GetCaller().user.name == "bob"
    with pytest.raises(ValueError, match="'vna', which is not in api_keys"):
        Config(serve=serve | {"key_roles": {"vna": "consumer"}})


def test_certificate_is_an_admins_only_until_there_are_users_and_then_needs_a_role(tmp_path):
    pem = stack.certificates(tmp_path)
    tls = {"certificate": pem.certificate, "key": pem.key, "ca": pem.ca}
    own = {"certificate": pem.client_certificate, "key": pem.client_key, "ca": pem.ca}

    def who(api_key=None, **settings):
        with (
            serving(AccessService(store, Config()), store=store, tls=tls, **settings) as server,
            channel(server, tls=own, api_key=api_key) as connection,
        ):
            return AccessServiceStub(connection).GetCaller(pb.GetCallerRequest()).user

    with SqliteStore(tmp_path) as store:
        first = who()
        assert first.name.startswith("cert:") and first.role == pb.ROLE_ADMIN
        key, roles = add_user(store, "bob", "consumer"), {first.name.removeprefix("cert:"): "developer"}
        with status("UNAUTHENTICATED"):
            who()
        assert who(certificate_roles=roles) == pb.User(name=first.name, role=pb.ROLE_DEVELOPER)
        assert who(key, certificate_roles=roles).name == "bob"
        with status("UNAUTHENTICATED"):
            who("a-revoked-key", certificate_roles=roles)


def test_users_let_a_server_listen_beyond_loopback_where_it_is_never_open(tmp_path):
    """A server binds only when it is entered, so nothing listens."""
    with SqliteStore(tmp_path) as store:
        with pytest.raises(InputError, match="users add"):
            serving(listen="0.0.0.0:0", store=store)
        add_user(store, "ann", "admin")
        assert not serving(listen="0.0.0.0:0", store=store)._callers.may_be_open
