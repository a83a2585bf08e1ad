"""The least role that may call each method. A method that is not here is refused to everybody."""

from typing import NamedTuple

from roadmesh.v1.access_pb2 import ROLE_ADMIN, ROLE_CONSUMER, ROLE_DEVELOPER, Role


class Rule(NamedTuple):
    role: Role | None
    """None needs no key."""
    survives_outage: bool = False
    """While the store is down, callers are judged by what was last read from it."""


_CONSUMER, _DEVELOPER, _ADMIN = Rule(ROLE_CONSUMER), Rule(ROLE_DEVELOPER), Rule(ROLE_ADMIN)
_ANY_KNOWN, _KNOWN_DEVELOPER = Rule(ROLE_CONSUMER, True), Rule(ROLE_DEVELOPER, True)

_TABLE = [
    ("AccessService", Rule(None), "LogIn"),
    ("AccessService", _CONSUMER, "LogOut GetCaller SetUser CreateKey ListKeys RevokeKey"),
    ("AccessService", _CONSUMER, "SetGrants ListGrants"),
    ("AccessService", _ADMIN, "ListUsers RemoveUser ReadAudit VerifyAudit EraseAuditTerms"),
    ("AlertService", _CONSUMER, "ListAlerts SubscribeAlerts GetAlertCrop ReviewAlert"),
    ("AlertService", _ADMIN, "SetWebhook ListWebhooks RemoveWebhook TestWebhook"),
    ("CaseService", _CONSUMER, "ExportCase FindCase"),
    ("ControlService", _CONSUMER, "RegisterCamera ListCameras PauseCameras ResumeCameras RemoveCameras"),
    ("ControlService", _ADMIN, "ImportCameras"),
    ("DetectService", _KNOWN_DEVELOPER, "Detect"),
    ("FeedbackService", _CONSUMER, "GetFeedback Correct Judge Undo ListFeedback GetPicture"),
    ("FeedbackService", _DEVELOPER, "ExportTrainingSet"),
    ("IndexService", _DEVELOPER, "Import"),
    ("IngestService", _ANY_KNOWN, "PushVideo PushFrame"),
    ("MonitorService", _CONSUMER, "ListCameraHealth GetLatestFrame GetHealth AcceptView"),
    ("PipelineService", _CONSUMER, "GetRegistry ListPipelines GetPipeline Subscribe Unsubscribe"),
    ("PipelineService", _CONSUMER, "RetrySubscription ListSubscriptions ReadResults"),
    ("PipelineService", _DEVELOPER, "CheckPipeline PublishPipeline WithdrawPipeline"),
    ("PrivacyService", _CONSUMER, "Amend ListRecordings"),
    ("PrivacyService", _ADMIN, "CreateHold ListHolds ExportHold ReleaseHold ExportPlate ErasePlate"),
    ("QueryService", _CONSUMER, "Sightings Trajectory Count Congestion Search Journeys Companions Clones"),
    ("QueryService", _CONSUMER, "Export GetCrop GetExtent Runs RecordingSightings"),
    ("RecognizeService", _KNOWN_DEVELOPER, "Recognize"),
    ("ReidService", _CONSUMER, "FindVehicles Similar"),
    ("RoadService", _CONSUMER, "GetLayout SetLayout CountCrossings"),
    ("StatusService", _ANY_KNOWN, "GetStatus"),
    ("TaskService", _CONSUMER, "CreateTask GetTask ListTasks CancelTask RetryTask RemoveTask"),
    ("TaskService", _CONSUMER, "ListTaskResults ExportTaskResults"),
    ("VideoService", _CONSUMER, "ListVideo KeepVideo GetClip RemoveVideo"),
    ("WatchService", _CONSUMER, "AddQuery ListQueries RemoveQuery ExplainQueries TryQuery"),
    ("WatchlistService", _CONSUMER, "SetWatchlist ImportWatchlist ChangeEntries RemoveWatchlist"),
    ("WatchlistService", _CONSUMER, "ListWatchlists ListEntries"),
]

RULES = {
    f"/roadmesh.v1.{service}/{method}": rule
    for service, rule, methods in _TABLE
    for method in methods.split()
} | {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": _ANY_KNOWN}
