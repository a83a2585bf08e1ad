from roadmesh.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListRecordingsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListRecordingsResponse(_message.Message):
    __slots__ = ("recordings",)
    class Recording(_message.Message):
        __slots__ = ("id", "name", "camera", "period", "removed")
        ID_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        CAMERA_FIELD_NUMBER: _ClassVar[int]
        PERIOD_FIELD_NUMBER: _ClassVar[int]
        REMOVED_FIELD_NUMBER: _ClassVar[int]
        id: str
        name: str
        camera: str
        period: _query_pb2.Period
        removed: bool
        def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., camera: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., removed: _Optional[bool] = ...) -> None: ...
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    recordings: _containers.RepeatedCompositeFieldContainer[ListRecordingsResponse.Recording]
    def __init__(self, recordings: _Optional[_Iterable[_Union[ListRecordingsResponse.Recording, _Mapping]]] = ...) -> None: ...

class AmendRequest(_message.Message):
    __slots__ = ("recording", "camera", "period", "remove", "shift_ms", "position", "restore", "dry_run")
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    SHIFT_MS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    RESTORE_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    recording: str
    camera: str
    period: _query_pb2.Period
    remove: bool
    shift_ms: int
    position: _query_pb2.Corner
    restore: bool
    dry_run: bool
    def __init__(self, recording: _Optional[str] = ..., camera: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., remove: _Optional[bool] = ..., shift_ms: _Optional[int] = ..., position: _Optional[_Union[_query_pb2.Corner, _Mapping]] = ..., restore: _Optional[bool] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class AmendResponse(_message.Message):
    __slots__ = ("sightings", "repeated")
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    sightings: int
    repeated: bool
    def __init__(self, sightings: _Optional[int] = ..., repeated: _Optional[bool] = ...) -> None: ...

class Hold(_message.Message):
    __slots__ = ("name", "user", "purpose", "created_ms", "sightings", "alerts")
    NAME_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    CREATED_MS_FIELD_NUMBER: _ClassVar[int]
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    user: str
    purpose: str
    created_ms: int
    sightings: int
    alerts: int
    def __init__(self, name: _Optional[str] = ..., user: _Optional[str] = ..., purpose: _Optional[str] = ..., created_ms: _Optional[int] = ..., sightings: _Optional[int] = ..., alerts: _Optional[int] = ...) -> None: ...

class CreateHoldRequest(_message.Message):
    __slots__ = ("name", "plate", "recording", "camera", "area", "period")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    name: str
    plate: str
    recording: str
    camera: str
    area: _query_pb2.Area
    period: _query_pb2.Period
    def __init__(self, name: _Optional[str] = ..., plate: _Optional[str] = ..., recording: _Optional[str] = ..., camera: _Optional[str] = ..., area: _Optional[_Union[_query_pb2.Area, _Mapping]] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ...) -> None: ...

class CreateHoldResponse(_message.Message):
    __slots__ = ("hold",)
    HOLD_FIELD_NUMBER: _ClassVar[int]
    hold: Hold
    def __init__(self, hold: _Optional[_Union[Hold, _Mapping]] = ...) -> None: ...

class ListHoldsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListHoldsResponse(_message.Message):
    __slots__ = ("holds",)
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    holds: _containers.RepeatedCompositeFieldContainer[Hold]
    def __init__(self, holds: _Optional[_Iterable[_Union[Hold, _Mapping]]] = ...) -> None: ...

class ExportHoldRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ExportHoldResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ReleaseHoldRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ReleaseHoldResponse(_message.Message):
    __slots__ = ("hold",)
    HOLD_FIELD_NUMBER: _ClassVar[int]
    hold: Hold
    def __init__(self, hold: _Optional[_Union[Hold, _Mapping]] = ...) -> None: ...

class ExportPlateRequest(_message.Message):
    __slots__ = ("plate",)
    PLATE_FIELD_NUMBER: _ClassVar[int]
    plate: str
    def __init__(self, plate: _Optional[str] = ...) -> None: ...

class ExportPlateResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ErasePlateRequest(_message.Message):
    __slots__ = ("plate", "dry_run")
    PLATE_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    plate: str
    dry_run: bool
    def __init__(self, plate: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class ErasePlateResponse(_message.Message):
    __slots__ = ("sightings", "audit_terms", "remains", "alerts")
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    AUDIT_TERMS_FIELD_NUMBER: _ClassVar[int]
    REMAINS_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    sightings: int
    audit_terms: int
    remains: _containers.RepeatedScalarFieldContainer[str]
    alerts: int
    def __init__(self, sightings: _Optional[int] = ..., audit_terms: _Optional[int] = ..., remains: _Optional[_Iterable[str]] = ..., alerts: _Optional[int] = ...) -> None: ...
