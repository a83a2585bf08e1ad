from google.protobuf import struct_pb2 as _struct_pb2
from roadmesh.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Audience(_message.Message):
    __slots__ = ("owner", "users", "everyone")
    OWNER_FIELD_NUMBER: _ClassVar[int]
    USERS_FIELD_NUMBER: _ClassVar[int]
    EVERYONE_FIELD_NUMBER: _ClassVar[int]
    owner: str
    users: _containers.RepeatedScalarFieldContainer[str]
    everyone: bool
    def __init__(self, owner: _Optional[str] = ..., users: _Optional[_Iterable[str]] = ..., everyone: _Optional[bool] = ...) -> None: ...

class Alert(_message.Message):
    __slots__ = ("id", "cursor", "kind", "name", "summary", "time_ms", "raised_ms", "historical", "camera", "position", "objects", "values", "hits", "audience", "verdict", "reviewed_by", "reviewed_ms", "review_note", "recording")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Alert.Kind]
        KIND_QUERY: _ClassVar[Alert.Kind]
        KIND_WATCHLIST: _ClassVar[Alert.Kind]
        KIND_LINE_CROSSED: _ClassVar[Alert.Kind]
        KIND_WRONG_WAY: _ClassVar[Alert.Kind]
        KIND_STOPPED: _ClassVar[Alert.Kind]
        KIND_UNUSUAL_TRAFFIC: _ClassVar[Alert.Kind]
        KIND_FAULT: _ClassVar[Alert.Kind]
        KIND_HEALTH: _ClassVar[Alert.Kind]
    KIND_UNSPECIFIED: Alert.Kind
    KIND_QUERY: Alert.Kind
    KIND_WATCHLIST: Alert.Kind
    KIND_LINE_CROSSED: Alert.Kind
    KIND_WRONG_WAY: Alert.Kind
    KIND_STOPPED: Alert.Kind
    KIND_UNUSUAL_TRAFFIC: Alert.Kind
    KIND_FAULT: Alert.Kind
    KIND_HEALTH: Alert.Kind
    class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        VERDICT_UNSPECIFIED: _ClassVar[Alert.Verdict]
        VERDICT_UNCONFIRMED: _ClassVar[Alert.Verdict]
        VERDICT_CONFIRMED: _ClassVar[Alert.Verdict]
        VERDICT_DISMISSED: _ClassVar[Alert.Verdict]
    VERDICT_UNSPECIFIED: Alert.Verdict
    VERDICT_UNCONFIRMED: Alert.Verdict
    VERDICT_CONFIRMED: Alert.Verdict
    VERDICT_DISMISSED: Alert.Verdict
    ID_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    RAISED_MS_FIELD_NUMBER: _ClassVar[int]
    HISTORICAL_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    AUDIENCE_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    REVIEWED_BY_FIELD_NUMBER: _ClassVar[int]
    REVIEWED_MS_FIELD_NUMBER: _ClassVar[int]
    REVIEW_NOTE_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    id: str
    cursor: str
    kind: Alert.Kind
    name: str
    summary: str
    time_ms: int
    raised_ms: int
    historical: bool
    camera: str
    position: _query_pb2.Corner
    objects: _containers.RepeatedCompositeFieldContainer[AlertObject]
    values: _struct_pb2.Struct
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    audience: Audience
    verdict: Alert.Verdict
    reviewed_by: str
    reviewed_ms: int
    review_note: str
    recording: str
    def __init__(self, id: _Optional[str] = ..., cursor: _Optional[str] = ..., kind: _Optional[_Union[Alert.Kind, str]] = ..., name: _Optional[str] = ..., summary: _Optional[str] = ..., time_ms: _Optional[int] = ..., raised_ms: _Optional[int] = ..., historical: _Optional[bool] = ..., camera: _Optional[str] = ..., position: _Optional[_Union[_query_pb2.Corner, _Mapping]] = ..., objects: _Optional[_Iterable[_Union[AlertObject, _Mapping]]] = ..., values: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., audience: _Optional[_Union[Audience, _Mapping]] = ..., verdict: _Optional[_Union[Alert.Verdict, str]] = ..., reviewed_by: _Optional[str] = ..., reviewed_ms: _Optional[int] = ..., review_note: _Optional[str] = ..., recording: _Optional[str] = ...) -> None: ...

class AlertObject(_message.Message):
    __slots__ = ("id", "sighting", "camera", "recording", "time_ms", "label", "color", "plate", "confidence", "direction", "box")
    ID_FIELD_NUMBER: _ClassVar[int]
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    id: str
    sighting: str
    camera: str
    recording: str
    time_ms: int
    label: str
    color: str
    plate: str
    confidence: float
    direction: str
    box: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, id: _Optional[str] = ..., sighting: _Optional[str] = ..., camera: _Optional[str] = ..., recording: _Optional[str] = ..., time_ms: _Optional[int] = ..., label: _Optional[str] = ..., color: _Optional[str] = ..., plate: _Optional[str] = ..., confidence: _Optional[float] = ..., direction: _Optional[str] = ..., box: _Optional[_Iterable[float]] = ...) -> None: ...

class Hit(_message.Message):
    __slots__ = ("watchlist", "plate", "owner", "reason", "expires_ms", "near")
    WATCHLIST_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    NEAR_FIELD_NUMBER: _ClassVar[int]
    watchlist: str
    plate: str
    owner: str
    reason: str
    expires_ms: int
    near: bool
    def __init__(self, watchlist: _Optional[str] = ..., plate: _Optional[str] = ..., owner: _Optional[str] = ..., reason: _Optional[str] = ..., expires_ms: _Optional[int] = ..., near: _Optional[bool] = ...) -> None: ...

class AlertFilter(_message.Message):
    __slots__ = ("kinds", "names", "cameras", "verdicts", "plate")
    KINDS_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    kinds: _containers.RepeatedScalarFieldContainer[Alert.Kind]
    names: _containers.RepeatedScalarFieldContainer[str]
    cameras: _containers.RepeatedScalarFieldContainer[str]
    verdicts: _containers.RepeatedScalarFieldContainer[Alert.Verdict]
    plate: str
    def __init__(self, kinds: _Optional[_Iterable[_Union[Alert.Kind, str]]] = ..., names: _Optional[_Iterable[str]] = ..., cameras: _Optional[_Iterable[str]] = ..., verdicts: _Optional[_Iterable[_Union[Alert.Verdict, str]]] = ..., plate: _Optional[str] = ...) -> None: ...

class ListAlertsRequest(_message.Message):
    __slots__ = ("filter", "period", "limit", "before", "without_historical")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_HISTORICAL_FIELD_NUMBER: _ClassVar[int]
    filter: AlertFilter
    period: _query_pb2.Period
    limit: int
    before: str
    without_historical: bool
    def __init__(self, filter: _Optional[_Union[AlertFilter, _Mapping]] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., limit: _Optional[int] = ..., before: _Optional[str] = ..., without_historical: _Optional[bool] = ...) -> None: ...

class ListAlertsResponse(_message.Message):
    __slots__ = ("alerts", "cursor")
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    cursor: str
    def __init__(self, alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., cursor: _Optional[str] = ...) -> None: ...

class SubscribeAlertsRequest(_message.Message):
    __slots__ = ("filter", "cursor", "with_historical")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    WITH_HISTORICAL_FIELD_NUMBER: _ClassVar[int]
    filter: AlertFilter
    cursor: str
    with_historical: bool
    def __init__(self, filter: _Optional[_Union[AlertFilter, _Mapping]] = ..., cursor: _Optional[str] = ..., with_historical: _Optional[bool] = ...) -> None: ...

class SubscribeAlertsResponse(_message.Message):
    __slots__ = ("alerts", "cursor")
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    cursor: str
    def __init__(self, alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., cursor: _Optional[str] = ...) -> None: ...

class GetAlertCropRequest(_message.Message):
    __slots__ = ("id", "index")
    ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    id: str
    index: int
    def __init__(self, id: _Optional[str] = ..., index: _Optional[int] = ...) -> None: ...

class GetAlertCropResponse(_message.Message):
    __slots__ = ("jpeg",)
    JPEG_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    def __init__(self, jpeg: _Optional[bytes] = ...) -> None: ...

class ReviewAlertRequest(_message.Message):
    __slots__ = ("id", "verdict", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: str
    verdict: Alert.Verdict
    note: str
    def __init__(self, id: _Optional[str] = ..., verdict: _Optional[_Union[Alert.Verdict, str]] = ..., note: _Optional[str] = ...) -> None: ...

class ReviewAlertResponse(_message.Message):
    __slots__ = ("alert",)
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    def __init__(self, alert: _Optional[_Union[Alert, _Mapping]] = ...) -> None: ...

class Webhook(_message.Message):
    __slots__ = ("name", "url", "filter", "with_historical", "waiting", "delivered_ms", "failure", "skipped")
    NAME_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    WITH_HISTORICAL_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    DELIVERED_MS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    name: str
    url: str
    filter: AlertFilter
    with_historical: bool
    waiting: int
    delivered_ms: int
    failure: str
    skipped: int
    def __init__(self, name: _Optional[str] = ..., url: _Optional[str] = ..., filter: _Optional[_Union[AlertFilter, _Mapping]] = ..., with_historical: _Optional[bool] = ..., waiting: _Optional[int] = ..., delivered_ms: _Optional[int] = ..., failure: _Optional[str] = ..., skipped: _Optional[int] = ...) -> None: ...

class SetWebhookRequest(_message.Message):
    __slots__ = ("webhook", "rotate")
    WEBHOOK_FIELD_NUMBER: _ClassVar[int]
    ROTATE_FIELD_NUMBER: _ClassVar[int]
    webhook: Webhook
    rotate: bool
    def __init__(self, webhook: _Optional[_Union[Webhook, _Mapping]] = ..., rotate: _Optional[bool] = ...) -> None: ...

class SetWebhookResponse(_message.Message):
    __slots__ = ("webhook", "secret")
    WEBHOOK_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    webhook: Webhook
    secret: str
    def __init__(self, webhook: _Optional[_Union[Webhook, _Mapping]] = ..., secret: _Optional[str] = ...) -> None: ...

class ListWebhooksRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListWebhooksResponse(_message.Message):
    __slots__ = ("webhooks",)
    WEBHOOKS_FIELD_NUMBER: _ClassVar[int]
    webhooks: _containers.RepeatedCompositeFieldContainer[Webhook]
    def __init__(self, webhooks: _Optional[_Iterable[_Union[Webhook, _Mapping]]] = ...) -> None: ...

class RemoveWebhookRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class RemoveWebhookResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class TestWebhookRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class TestWebhookResponse(_message.Message):
    __slots__ = ("failure",)
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    failure: str
    def __init__(self, failure: _Optional[str] = ...) -> None: ...
