from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ValueRecord(_message.Message):
    __slots__ = ("type", "json", "time_ms", "marker")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    MARKER_FIELD_NUMBER: _ClassVar[int]
    type: str
    json: str
    time_ms: int
    marker: _records_pb2.Marker
    def __init__(self, type: _Optional[str] = ..., json: _Optional[str] = ..., time_ms: _Optional[int] = ..., marker: _Optional[_Union[_records_pb2.Marker, _Mapping]] = ...) -> None: ...
