from roadmesh.v1 import alerts_pb2 as _alerts_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AlertSlot(_message.Message):
    __slots__ = ("alerts", "expires_ms", "latest_ms")
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    LATEST_MS_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.Alert]
    expires_ms: int
    latest_ms: int
    def __init__(self, alerts: _Optional[_Iterable[_Union[_alerts_pb2.Alert, _Mapping]]] = ..., expires_ms: _Optional[int] = ..., latest_ms: _Optional[int] = ...) -> None: ...

class StoredWebhook(_message.Message):
    __slots__ = ("webhook", "key", "old_key", "old_key_until_ms", "position", "failures", "retry_ms", "refusals")
    WEBHOOK_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    OLD_KEY_FIELD_NUMBER: _ClassVar[int]
    OLD_KEY_UNTIL_MS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    RETRY_MS_FIELD_NUMBER: _ClassVar[int]
    REFUSALS_FIELD_NUMBER: _ClassVar[int]
    webhook: _alerts_pb2.Webhook
    key: bytes
    old_key: bytes
    old_key_until_ms: int
    position: int
    failures: int
    retry_ms: int
    refusals: int
    def __init__(self, webhook: _Optional[_Union[_alerts_pb2.Webhook, _Mapping]] = ..., key: _Optional[bytes] = ..., old_key: _Optional[bytes] = ..., old_key_until_ms: _Optional[int] = ..., position: _Optional[int] = ..., failures: _Optional[int] = ..., retry_ms: _Optional[int] = ..., refusals: _Optional[int] = ...) -> None: ...
