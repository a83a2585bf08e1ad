from google.protobuf import struct_pb2 as _struct_pb2
from roadmesh.v1 import alerts_pb2 as _alerts_pb2
from roadmesh.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StandingQuery(_message.Message):
    __slots__ = ("name", "text", "audience", "expires_ms", "id", "added_ms", "purpose", "state", "detail")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[StandingQuery.State]
        STATE_ACTIVE: _ClassVar[StandingQuery.State]
        STATE_FINISHED: _ClassVar[StandingQuery.State]
        STATE_SUSPENDED: _ClassVar[StandingQuery.State]
    STATE_UNSPECIFIED: StandingQuery.State
    STATE_ACTIVE: StandingQuery.State
    STATE_FINISHED: StandingQuery.State
    STATE_SUSPENDED: StandingQuery.State
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    AUDIENCE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    name: str
    text: str
    audience: _alerts_pb2.Audience
    expires_ms: int
    id: str
    added_ms: int
    purpose: str
    state: StandingQuery.State
    detail: str
    def __init__(self, name: _Optional[str] = ..., text: _Optional[str] = ..., audience: _Optional[_Union[_alerts_pb2.Audience, _Mapping]] = ..., expires_ms: _Optional[int] = ..., id: _Optional[str] = ..., added_ms: _Optional[int] = ..., purpose: _Optional[str] = ..., state: _Optional[_Union[StandingQuery.State, str]] = ..., detail: _Optional[str] = ...) -> None: ...

class AddQueryRequest(_message.Message):
    __slots__ = ("query", "replace")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    query: StandingQuery
    replace: bool
    def __init__(self, query: _Optional[_Union[StandingQuery, _Mapping]] = ..., replace: _Optional[bool] = ...) -> None: ...

class AddQueryResponse(_message.Message):
    __slots__ = ("query",)
    QUERY_FIELD_NUMBER: _ClassVar[int]
    query: StandingQuery
    def __init__(self, query: _Optional[_Union[StandingQuery, _Mapping]] = ...) -> None: ...

class ListQueriesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListQueriesResponse(_message.Message):
    __slots__ = ("queries",)
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    queries: _containers.RepeatedCompositeFieldContainer[StandingQuery]
    def __init__(self, queries: _Optional[_Iterable[_Union[StandingQuery, _Mapping]]] = ...) -> None: ...

class RemoveQueryRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class RemoveQueryResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExplainQueriesRequest(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class ExplainQueriesResponse(_message.Message):
    __slots__ = ("network",)
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    network: str
    def __init__(self, network: _Optional[str] = ...) -> None: ...

class TryQueryRequest(_message.Message):
    __slots__ = ("text", "period", "camera", "live")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    LIVE_FIELD_NUMBER: _ClassVar[int]
    text: str
    period: _query_pb2.Period
    camera: str
    live: bool
    def __init__(self, text: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., camera: _Optional[str] = ..., live: _Optional[bool] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("time_ms", "camera", "objects", "values")
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    time_ms: int
    camera: str
    objects: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.AlertObject]
    values: _struct_pb2.Struct
    def __init__(self, time_ms: _Optional[int] = ..., camera: _Optional[str] = ..., objects: _Optional[_Iterable[_Union[_alerts_pb2.AlertObject, _Mapping]]] = ..., values: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class TryQueryResponse(_message.Message):
    __slots__ = ("matches", "summary")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    summary: str
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., summary: _Optional[str] = ...) -> None: ...
