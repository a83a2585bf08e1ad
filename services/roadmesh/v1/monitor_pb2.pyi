from roadmesh.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CameraHealth(_message.Message):
    __slots__ = ("camera", "name", "position", "state", "analysed_ms", "detail", "registered")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[CameraHealth.State]
        STATE_LIVE: _ClassVar[CameraHealth.State]
        STATE_BEHIND: _ClassVar[CameraHealth.State]
        STATE_DOWN: _ClassVar[CameraHealth.State]
        STATE_PAUSED: _ClassVar[CameraHealth.State]
        STATE_RECORDED: _ClassVar[CameraHealth.State]
        STATE_WAITING: _ClassVar[CameraHealth.State]
    STATE_UNSPECIFIED: CameraHealth.State
    STATE_LIVE: CameraHealth.State
    STATE_BEHIND: CameraHealth.State
    STATE_DOWN: CameraHealth.State
    STATE_PAUSED: CameraHealth.State
    STATE_RECORDED: CameraHealth.State
    STATE_WAITING: CameraHealth.State
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ANALYSED_MS_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    REGISTERED_FIELD_NUMBER: _ClassVar[int]
    camera: str
    name: str
    position: _query_pb2.Corner
    state: CameraHealth.State
    analysed_ms: int
    detail: str
    registered: bool
    def __init__(self, camera: _Optional[str] = ..., name: _Optional[str] = ..., position: _Optional[_Union[_query_pb2.Corner, _Mapping]] = ..., state: _Optional[_Union[CameraHealth.State, str]] = ..., analysed_ms: _Optional[int] = ..., detail: _Optional[str] = ..., registered: _Optional[bool] = ...) -> None: ...

class ListCameraHealthRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListCameraHealthResponse(_message.Message):
    __slots__ = ("cameras",)
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedCompositeFieldContainer[CameraHealth]
    def __init__(self, cameras: _Optional[_Iterable[_Union[CameraHealth, _Mapping]]] = ...) -> None: ...

class GetLatestFrameRequest(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: str
    def __init__(self, camera: _Optional[str] = ...) -> None: ...

class GetLatestFrameResponse(_message.Message):
    __slots__ = ("jpeg", "time_ms")
    JPEG_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    time_ms: int
    def __init__(self, jpeg: _Optional[bytes] = ..., time_ms: _Optional[int] = ...) -> None: ...

class Problem(_message.Message):
    __slots__ = ("kind", "summary", "advice")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Problem.Kind]
        KIND_CAMERA_DOWN: _ClassVar[Problem.Kind]
        KIND_VIEW_COVERED: _ClassVar[Problem.Kind]
        KIND_VIEW_CHANGED: _ClassVar[Problem.Kind]
        KIND_FALLING_BEHIND: _ClassVar[Problem.Kind]
        KIND_SMALL_PLATES: _ClassVar[Problem.Kind]
        KIND_FEW_READS: _ClassVar[Problem.Kind]
        KIND_LOW_DISK: _ClassVar[Problem.Kind]
    KIND_UNSPECIFIED: Problem.Kind
    KIND_CAMERA_DOWN: Problem.Kind
    KIND_VIEW_COVERED: Problem.Kind
    KIND_VIEW_CHANGED: Problem.Kind
    KIND_FALLING_BEHIND: Problem.Kind
    KIND_SMALL_PLATES: Problem.Kind
    KIND_FEW_READS: Problem.Kind
    KIND_LOW_DISK: Problem.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    kind: Problem.Kind
    summary: str
    advice: str
    def __init__(self, kind: _Optional[_Union[Problem.Kind, str]] = ..., summary: _Optional[str] = ..., advice: _Optional[str] = ...) -> None: ...

class CameraQuality(_message.Message):
    __slots__ = ("vehicles", "read", "plate_px", "view", "changed_ms", "time_ms", "count_only")
    class View(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        VIEW_UNSPECIFIED: _ClassVar[CameraQuality.View]
        VIEW_UNCHANGED: _ClassVar[CameraQuality.View]
        VIEW_CHANGED: _ClassVar[CameraQuality.View]
        VIEW_COVERED: _ClassVar[CameraQuality.View]
        VIEW_MOVING: _ClassVar[CameraQuality.View]
    VIEW_UNSPECIFIED: CameraQuality.View
    VIEW_UNCHANGED: CameraQuality.View
    VIEW_CHANGED: CameraQuality.View
    VIEW_COVERED: CameraQuality.View
    VIEW_MOVING: CameraQuality.View
    VEHICLES_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    PLATE_PX_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    CHANGED_MS_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    COUNT_ONLY_FIELD_NUMBER: _ClassVar[int]
    vehicles: int
    read: int
    plate_px: int
    view: CameraQuality.View
    changed_ms: int
    time_ms: int
    count_only: bool
    def __init__(self, vehicles: _Optional[int] = ..., read: _Optional[int] = ..., plate_px: _Optional[int] = ..., view: _Optional[_Union[CameraQuality.View, str]] = ..., changed_ms: _Optional[int] = ..., time_ms: _Optional[int] = ..., count_only: _Optional[bool] = ...) -> None: ...

class CameraReport(_message.Message):
    __slots__ = ("health", "quality", "problems")
    HEALTH_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    health: CameraHealth
    quality: CameraQuality
    problems: _containers.RepeatedCompositeFieldContainer[Problem]
    def __init__(self, health: _Optional[_Union[CameraHealth, _Mapping]] = ..., quality: _Optional[_Union[CameraQuality, _Mapping]] = ..., problems: _Optional[_Iterable[_Union[Problem, _Mapping]]] = ...) -> None: ...

class Pace(_message.Message):
    __slots__ = ("cameras", "behind", "lag_ms", "summary", "problem")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    BEHIND_FIELD_NUMBER: _ClassVar[int]
    LAG_MS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    cameras: int
    behind: int
    lag_ms: int
    summary: str
    problem: Problem
    def __init__(self, cameras: _Optional[int] = ..., behind: _Optional[int] = ..., lag_ms: _Optional[int] = ..., summary: _Optional[str] = ..., problem: _Optional[_Union[Problem, _Mapping]] = ...) -> None: ...

class Disk(_message.Message):
    __slots__ = ("name", "free_bytes", "total_bytes", "growth_bytes_per_day", "days_left", "summary", "problem")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FREE_BYTES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_BYTES_FIELD_NUMBER: _ClassVar[int]
    GROWTH_BYTES_PER_DAY_FIELD_NUMBER: _ClassVar[int]
    DAYS_LEFT_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    name: str
    free_bytes: int
    total_bytes: int
    growth_bytes_per_day: int
    days_left: float
    summary: str
    problem: Problem
    def __init__(self, name: _Optional[str] = ..., free_bytes: _Optional[int] = ..., total_bytes: _Optional[int] = ..., growth_bytes_per_day: _Optional[int] = ..., days_left: _Optional[float] = ..., summary: _Optional[str] = ..., problem: _Optional[_Union[Problem, _Mapping]] = ...) -> None: ...

class GetHealthRequest(_message.Message):
    __slots__ = ("find", "only_problems", "offset", "limit")
    FIND_FIELD_NUMBER: _ClassVar[int]
    ONLY_PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    find: str
    only_problems: bool
    offset: int
    limit: int
    def __init__(self, find: _Optional[str] = ..., only_problems: _Optional[bool] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class SiteHealth(_message.Message):
    __slots__ = ("pace", "disks", "cameras", "cameras_with_problems", "cameras_found", "disks_note")
    PACE_FIELD_NUMBER: _ClassVar[int]
    DISKS_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_WITH_PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FOUND_FIELD_NUMBER: _ClassVar[int]
    DISKS_NOTE_FIELD_NUMBER: _ClassVar[int]
    pace: Pace
    disks: _containers.RepeatedCompositeFieldContainer[Disk]
    cameras: int
    cameras_with_problems: int
    cameras_found: int
    disks_note: str
    def __init__(self, pace: _Optional[_Union[Pace, _Mapping]] = ..., disks: _Optional[_Iterable[_Union[Disk, _Mapping]]] = ..., cameras: _Optional[int] = ..., cameras_with_problems: _Optional[int] = ..., cameras_found: _Optional[int] = ..., disks_note: _Optional[str] = ...) -> None: ...

class GetHealthResponse(_message.Message):
    __slots__ = ("site", "cameras")
    SITE_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    site: SiteHealth
    cameras: _containers.RepeatedCompositeFieldContainer[CameraReport]
    def __init__(self, site: _Optional[_Union[SiteHealth, _Mapping]] = ..., cameras: _Optional[_Iterable[_Union[CameraReport, _Mapping]]] = ...) -> None: ...

class AcceptViewRequest(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: str
    def __init__(self, camera: _Optional[str] = ...) -> None: ...

class AcceptViewResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
