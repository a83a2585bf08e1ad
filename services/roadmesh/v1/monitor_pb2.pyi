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
