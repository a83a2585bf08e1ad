from roadmesh.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PictureBox(_message.Message):
    __slots__ = ("x", "y", "width", "height", "frame_ms")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FRAME_MS_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    width: float
    height: float
    frame_ms: int
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., width: _Optional[float] = ..., height: _Optional[float] = ..., frame_ms: _Optional[int] = ...) -> None: ...

class FeedbackEntry(_message.Message):
    __slots__ = ("id", "kind", "sighting_id", "before", "after", "box", "other_id", "made", "undone", "standing")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[FeedbackEntry.Kind]
        KIND_PLATE: _ClassVar[FeedbackEntry.Kind]
        KIND_COLOR: _ClassVar[FeedbackEntry.Kind]
        KIND_LABEL: _ClassVar[FeedbackEntry.Kind]
        KIND_BOX: _ClassVar[FeedbackEntry.Kind]
        KIND_VERDICT: _ClassVar[FeedbackEntry.Kind]
    KIND_UNSPECIFIED: FeedbackEntry.Kind
    KIND_PLATE: FeedbackEntry.Kind
    KIND_COLOR: FeedbackEntry.Kind
    KIND_LABEL: FeedbackEntry.Kind
    KIND_BOX: FeedbackEntry.Kind
    KIND_VERDICT: FeedbackEntry.Kind
    class Signature(_message.Message):
        __slots__ = ("user", "time_ms", "reason", "purpose")
        USER_FIELD_NUMBER: _ClassVar[int]
        TIME_MS_FIELD_NUMBER: _ClassVar[int]
        REASON_FIELD_NUMBER: _ClassVar[int]
        PURPOSE_FIELD_NUMBER: _ClassVar[int]
        user: str
        time_ms: int
        reason: str
        purpose: str
        def __init__(self, user: _Optional[str] = ..., time_ms: _Optional[int] = ..., reason: _Optional[str] = ..., purpose: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    OTHER_ID_FIELD_NUMBER: _ClassVar[int]
    MADE_FIELD_NUMBER: _ClassVar[int]
    UNDONE_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    id: str
    kind: FeedbackEntry.Kind
    sighting_id: str
    before: str
    after: str
    box: PictureBox
    other_id: str
    made: FeedbackEntry.Signature
    undone: FeedbackEntry.Signature
    standing: bool
    def __init__(self, id: _Optional[str] = ..., kind: _Optional[_Union[FeedbackEntry.Kind, str]] = ..., sighting_id: _Optional[str] = ..., before: _Optional[str] = ..., after: _Optional[str] = ..., box: _Optional[_Union[PictureBox, _Mapping]] = ..., other_id: _Optional[str] = ..., made: _Optional[_Union[FeedbackEntry.Signature, _Mapping]] = ..., undone: _Optional[_Union[FeedbackEntry.Signature, _Mapping]] = ..., standing: _Optional[bool] = ...) -> None: ...

class GetFeedbackRequest(_message.Message):
    __slots__ = ("sighting_id",)
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    def __init__(self, sighting_id: _Optional[str] = ...) -> None: ...

class GetFeedbackResponse(_message.Message):
    __slots__ = ("sighting", "entries", "may_correct", "count_only")
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    MAY_CORRECT_FIELD_NUMBER: _ClassVar[int]
    COUNT_ONLY_FIELD_NUMBER: _ClassVar[int]
    sighting: _query_pb2.Sighting
    entries: _containers.RepeatedCompositeFieldContainer[FeedbackEntry]
    may_correct: bool
    count_only: bool
    def __init__(self, sighting: _Optional[_Union[_query_pb2.Sighting, _Mapping]] = ..., entries: _Optional[_Iterable[_Union[FeedbackEntry, _Mapping]]] = ..., may_correct: _Optional[bool] = ..., count_only: _Optional[bool] = ...) -> None: ...

class CorrectRequest(_message.Message):
    __slots__ = ("sighting_id", "plate", "color", "label", "box", "reason")
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    plate: str
    color: str
    label: str
    box: PictureBox
    reason: str
    def __init__(self, sighting_id: _Optional[str] = ..., plate: _Optional[str] = ..., color: _Optional[str] = ..., label: _Optional[str] = ..., box: _Optional[_Union[PictureBox, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class CorrectResponse(_message.Message):
    __slots__ = ("sighting", "entries")
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    sighting: _query_pb2.Sighting
    entries: _containers.RepeatedCompositeFieldContainer[FeedbackEntry]
    def __init__(self, sighting: _Optional[_Union[_query_pb2.Sighting, _Mapping]] = ..., entries: _Optional[_Iterable[_Union[FeedbackEntry, _Mapping]]] = ...) -> None: ...

class JudgeRequest(_message.Message):
    __slots__ = ("sighting_id", "candidate_id", "same", "reason")
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_ID_FIELD_NUMBER: _ClassVar[int]
    SAME_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    candidate_id: str
    same: bool
    reason: str
    def __init__(self, sighting_id: _Optional[str] = ..., candidate_id: _Optional[str] = ..., same: _Optional[bool] = ..., reason: _Optional[str] = ...) -> None: ...

class JudgeResponse(_message.Message):
    __slots__ = ("entry",)
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: FeedbackEntry
    def __init__(self, entry: _Optional[_Union[FeedbackEntry, _Mapping]] = ...) -> None: ...

class UndoRequest(_message.Message):
    __slots__ = ("entry_id", "reason")
    ENTRY_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    entry_id: str
    reason: str
    def __init__(self, entry_id: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class UndoResponse(_message.Message):
    __slots__ = ("entry", "sighting")
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    entry: FeedbackEntry
    sighting: _query_pb2.Sighting
    def __init__(self, entry: _Optional[_Union[FeedbackEntry, _Mapping]] = ..., sighting: _Optional[_Union[_query_pb2.Sighting, _Mapping]] = ...) -> None: ...

class ListFeedbackRequest(_message.Message):
    __slots__ = ("user", "period", "limit")
    USER_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    user: str
    period: _query_pb2.Period
    limit: int
    def __init__(self, user: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., limit: _Optional[int] = ...) -> None: ...

class ListFeedbackResponse(_message.Message):
    __slots__ = ("entries",)
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[FeedbackEntry]
    def __init__(self, entries: _Optional[_Iterable[_Union[FeedbackEntry, _Mapping]]] = ...) -> None: ...

class GetPictureRequest(_message.Message):
    __slots__ = ("sighting_id", "frame_ms")
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    FRAME_MS_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    frame_ms: int
    def __init__(self, sighting_id: _Optional[str] = ..., frame_ms: _Optional[int] = ...) -> None: ...

class GetPictureResponse(_message.Message):
    __slots__ = ("jpeg", "box")
    JPEG_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    box: PictureBox
    def __init__(self, jpeg: _Optional[bytes] = ..., box: _Optional[_Union[PictureBox, _Mapping]] = ...) -> None: ...

class ExportTrainingSetRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExportTrainingSetResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...
