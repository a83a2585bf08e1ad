from roadmesh.v1 import ingest_pb2 as _ingest_pb2
from roadmesh.v1 import query_pb2 as _query_pb2
from roadmesh.v1 import records_pb2 as _records_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class KeptVideo(_message.Message):
    __slots__ = ("camera", "recording", "name", "sha256", "from_ms", "to_ms", "size_bytes", "codec", "expires_ms", "whole")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    CODEC_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    camera: str
    recording: str
    name: str
    sha256: str
    from_ms: int
    to_ms: int
    size_bytes: int
    codec: str
    expires_ms: int
    whole: bool
    def __init__(self, camera: _Optional[str] = ..., recording: _Optional[str] = ..., name: _Optional[str] = ..., sha256: _Optional[str] = ..., from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., size_bytes: _Optional[int] = ..., codec: _Optional[str] = ..., expires_ms: _Optional[int] = ..., whole: _Optional[bool] = ...) -> None: ...

class ListVideoRequest(_message.Message):
    __slots__ = ("camera", "period")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    camera: str
    period: _query_pb2.Period
    def __init__(self, camera: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ...) -> None: ...

class ListVideoResponse(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: _containers.RepeatedCompositeFieldContainer[KeptVideo]
    def __init__(self, video: _Optional[_Iterable[_Union[KeptVideo, _Mapping]]] = ...) -> None: ...

class KeepVideoRequest(_message.Message):
    __slots__ = ("header", "segment")
    class Recording(_message.Message):
        __slots__ = ("id", "name", "start_ms", "file")
        ID_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        START_MS_FIELD_NUMBER: _ClassVar[int]
        FILE_FIELD_NUMBER: _ClassVar[int]
        id: str
        name: str
        start_ms: int
        file: _ingest_pb2.SourceFile
        def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., start_ms: _Optional[int] = ..., file: _Optional[_Union[_ingest_pb2.SourceFile, _Mapping]] = ...) -> None: ...
    class Header(_message.Message):
        __slots__ = ("camera", "recordings", "private")
        CAMERA_FIELD_NUMBER: _ClassVar[int]
        RECORDINGS_FIELD_NUMBER: _ClassVar[int]
        PRIVATE_FIELD_NUMBER: _ClassVar[int]
        camera: str
        recordings: _containers.RepeatedCompositeFieldContainer[KeepVideoRequest.Recording]
        private: bool
        def __init__(self, camera: _Optional[str] = ..., recordings: _Optional[_Iterable[_Union[KeepVideoRequest.Recording, _Mapping]]] = ..., private: _Optional[bool] = ...) -> None: ...
    HEADER_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    header: KeepVideoRequest.Header
    segment: _records_pb2.SegmentRecord
    def __init__(self, header: _Optional[_Union[KeepVideoRequest.Header, _Mapping]] = ..., segment: _Optional[_Union[_records_pb2.SegmentRecord, _Mapping]] = ...) -> None: ...

class KeepVideoResponse(_message.Message):
    __slots__ = ("missing",)
    MISSING_FIELD_NUMBER: _ClassVar[int]
    missing: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, missing: _Optional[_Iterable[str]] = ...) -> None: ...

class GetClipRequest(_message.Message):
    __slots__ = ("sighting_id", "alert_id", "camera", "period", "before_s", "after_s", "playable", "only_moment")
    SIGHTING_ID_FIELD_NUMBER: _ClassVar[int]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    BEFORE_S_FIELD_NUMBER: _ClassVar[int]
    AFTER_S_FIELD_NUMBER: _ClassVar[int]
    PLAYABLE_FIELD_NUMBER: _ClassVar[int]
    ONLY_MOMENT_FIELD_NUMBER: _ClassVar[int]
    sighting_id: str
    alert_id: str
    camera: str
    period: _query_pb2.Period
    before_s: float
    after_s: float
    playable: _containers.RepeatedScalarFieldContainer[str]
    only_moment: bool
    def __init__(self, sighting_id: _Optional[str] = ..., alert_id: _Optional[str] = ..., camera: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., before_s: _Optional[float] = ..., after_s: _Optional[float] = ..., playable: _Optional[_Iterable[str]] = ..., only_moment: _Optional[bool] = ...) -> None: ...

class Clip(_message.Message):
    __slots__ = ("camera", "from_ms", "to_ms", "moment_offset_ms", "moment_ms", "codec", "suffix", "media_type", "re_encoded")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    MOMENT_OFFSET_MS_FIELD_NUMBER: _ClassVar[int]
    MOMENT_MS_FIELD_NUMBER: _ClassVar[int]
    CODEC_FIELD_NUMBER: _ClassVar[int]
    SUFFIX_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    RE_ENCODED_FIELD_NUMBER: _ClassVar[int]
    camera: str
    from_ms: int
    to_ms: int
    moment_offset_ms: int
    moment_ms: int
    codec: str
    suffix: str
    media_type: str
    re_encoded: bool
    def __init__(self, camera: _Optional[str] = ..., from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., moment_offset_ms: _Optional[int] = ..., moment_ms: _Optional[int] = ..., codec: _Optional[str] = ..., suffix: _Optional[str] = ..., media_type: _Optional[str] = ..., re_encoded: _Optional[bool] = ...) -> None: ...

class GetClipResponse(_message.Message):
    __slots__ = ("clip", "data", "notes")
    CLIP_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    clip: Clip
    data: bytes
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, clip: _Optional[_Union[Clip, _Mapping]] = ..., data: _Optional[bytes] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class RemoveVideoRequest(_message.Message):
    __slots__ = ("recording", "camera", "period", "dry_run")
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    recording: str
    camera: str
    period: _query_pb2.Period
    dry_run: bool
    def __init__(self, recording: _Optional[str] = ..., camera: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class RemoveVideoResponse(_message.Message):
    __slots__ = ("duration_ms", "size_bytes")
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    duration_ms: int
    size_bytes: int
    def __init__(self, duration_ms: _Optional[int] = ..., size_bytes: _Optional[int] = ...) -> None: ...

class ExportCaseRequest(_message.Message):
    __slots__ = ("sighting_ids", "alert_ids", "plate", "period", "hold", "title", "before_s", "after_s")
    SIGHTING_IDS_FIELD_NUMBER: _ClassVar[int]
    ALERT_IDS_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_S_FIELD_NUMBER: _ClassVar[int]
    AFTER_S_FIELD_NUMBER: _ClassVar[int]
    sighting_ids: _containers.RepeatedScalarFieldContainer[str]
    alert_ids: _containers.RepeatedScalarFieldContainer[str]
    plate: str
    period: _query_pb2.Period
    hold: str
    title: str
    before_s: float
    after_s: float
    def __init__(self, sighting_ids: _Optional[_Iterable[str]] = ..., alert_ids: _Optional[_Iterable[str]] = ..., plate: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., hold: _Optional[str] = ..., title: _Optional[str] = ..., before_s: _Optional[float] = ..., after_s: _Optional[float] = ...) -> None: ...

class ExportCaseResponse(_message.Message):
    __slots__ = ("data", "summary")
    class Summary(_message.Message):
        __slots__ = ("manifest_sha256", "sightings", "alerts", "clips", "missing")
        MANIFEST_SHA256_FIELD_NUMBER: _ClassVar[int]
        SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
        ALERTS_FIELD_NUMBER: _ClassVar[int]
        CLIPS_FIELD_NUMBER: _ClassVar[int]
        MISSING_FIELD_NUMBER: _ClassVar[int]
        manifest_sha256: str
        sightings: int
        alerts: int
        clips: int
        missing: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, manifest_sha256: _Optional[str] = ..., sightings: _Optional[int] = ..., alerts: _Optional[int] = ..., clips: _Optional[int] = ..., missing: _Optional[_Iterable[str]] = ...) -> None: ...
    DATA_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    summary: ExportCaseResponse.Summary
    def __init__(self, data: _Optional[bytes] = ..., summary: _Optional[_Union[ExportCaseResponse.Summary, _Mapping]] = ...) -> None: ...

class FindCaseRequest(_message.Message):
    __slots__ = ("manifest_sha256", "made_ms")
    MANIFEST_SHA256_FIELD_NUMBER: _ClassVar[int]
    MADE_MS_FIELD_NUMBER: _ClassVar[int]
    manifest_sha256: str
    made_ms: int
    def __init__(self, manifest_sha256: _Optional[str] = ..., made_ms: _Optional[int] = ...) -> None: ...

class FindCaseResponse(_message.Message):
    __slots__ = ("entry", "time_ms")
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    entry: int
    time_ms: int
    def __init__(self, entry: _Optional[int] = ..., time_ms: _Optional[int] = ...) -> None: ...
