from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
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

class Registry(_message.Message):
    __slots__ = ("algorithms", "models")
    ALGORITHMS_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    algorithms: _containers.RepeatedCompositeFieldContainer[Algorithm]
    models: _containers.RepeatedCompositeFieldContainer[Model]
    def __init__(self, algorithms: _Optional[_Iterable[_Union[Algorithm, _Mapping]]] = ..., models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ...) -> None: ...

class Algorithm(_message.Message):
    __slots__ = ("name", "version", "owner", "summary", "package", "inputs", "outputs", "parameters_schema", "fault")
    class Port(_message.Message):
        __slots__ = ("name", "type")
        NAME_FIELD_NUMBER: _ClassVar[int]
        TYPE_FIELD_NUMBER: _ClassVar[int]
        name: str
        type: str
        def __init__(self, name: _Optional[str] = ..., type: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PACKAGE_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    owner: str
    summary: str
    package: str
    inputs: _containers.RepeatedCompositeFieldContainer[Algorithm.Port]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    parameters_schema: str
    fault: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., owner: _Optional[str] = ..., summary: _Optional[str] = ..., package: _Optional[str] = ..., inputs: _Optional[_Iterable[_Union[Algorithm.Port, _Mapping]]] = ..., outputs: _Optional[_Iterable[str]] = ..., parameters_schema: _Optional[str] = ..., fault: _Optional[str] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ("name", "version", "owner", "kind", "summary", "current")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    owner: str
    kind: str
    summary: str
    current: bool
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., owner: _Optional[str] = ..., kind: _Optional[str] = ..., summary: _Optional[str] = ..., current: _Optional[bool] = ...) -> None: ...
