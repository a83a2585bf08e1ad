from roadmesh.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Spot(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Layout(_message.Message):
    __slots__ = ("lines", "zones", "alert_unusual_traffic", "version")
    class Line(_message.Message):
        __slots__ = ("name", "points", "alert_left_to_right", "alert_right_to_left")
        NAME_FIELD_NUMBER: _ClassVar[int]
        POINTS_FIELD_NUMBER: _ClassVar[int]
        ALERT_LEFT_TO_RIGHT_FIELD_NUMBER: _ClassVar[int]
        ALERT_RIGHT_TO_LEFT_FIELD_NUMBER: _ClassVar[int]
        name: str
        points: _containers.RepeatedCompositeFieldContainer[Spot]
        alert_left_to_right: bool
        alert_right_to_left: bool
        def __init__(self, name: _Optional[str] = ..., points: _Optional[_Iterable[_Union[Spot, _Mapping]]] = ..., alert_left_to_right: _Optional[bool] = ..., alert_right_to_left: _Optional[bool] = ...) -> None: ...
    class Zone(_message.Message):
        __slots__ = ("name", "corners", "flow", "stopped_after_s")
        NAME_FIELD_NUMBER: _ClassVar[int]
        CORNERS_FIELD_NUMBER: _ClassVar[int]
        FLOW_FIELD_NUMBER: _ClassVar[int]
        STOPPED_AFTER_S_FIELD_NUMBER: _ClassVar[int]
        name: str
        corners: _containers.RepeatedCompositeFieldContainer[Spot]
        flow: _containers.RepeatedCompositeFieldContainer[Spot]
        stopped_after_s: float
        def __init__(self, name: _Optional[str] = ..., corners: _Optional[_Iterable[_Union[Spot, _Mapping]]] = ..., flow: _Optional[_Iterable[_Union[Spot, _Mapping]]] = ..., stopped_after_s: _Optional[float] = ...) -> None: ...
    LINES_FIELD_NUMBER: _ClassVar[int]
    ZONES_FIELD_NUMBER: _ClassVar[int]
    ALERT_UNUSUAL_TRAFFIC_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    lines: _containers.RepeatedCompositeFieldContainer[Layout.Line]
    zones: _containers.RepeatedCompositeFieldContainer[Layout.Zone]
    alert_unusual_traffic: bool
    version: int
    def __init__(self, lines: _Optional[_Iterable[_Union[Layout.Line, _Mapping]]] = ..., zones: _Optional[_Iterable[_Union[Layout.Zone, _Mapping]]] = ..., alert_unusual_traffic: _Optional[bool] = ..., version: _Optional[int] = ...) -> None: ...

class GetLayoutRequest(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: str
    def __init__(self, camera: _Optional[str] = ...) -> None: ...

class GetLayoutResponse(_message.Message):
    __slots__ = ("layout", "may_change")
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    MAY_CHANGE_FIELD_NUMBER: _ClassVar[int]
    layout: Layout
    may_change: bool
    def __init__(self, layout: _Optional[_Union[Layout, _Mapping]] = ..., may_change: _Optional[bool] = ...) -> None: ...

class SetLayoutRequest(_message.Message):
    __slots__ = ("camera", "layout", "replaces")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    REPLACES_FIELD_NUMBER: _ClassVar[int]
    camera: str
    layout: Layout
    replaces: int
    def __init__(self, camera: _Optional[str] = ..., layout: _Optional[_Union[Layout, _Mapping]] = ..., replaces: _Optional[int] = ...) -> None: ...

class SetLayoutResponse(_message.Message):
    __slots__ = ("layout", "no_video")
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    NO_VIDEO_FIELD_NUMBER: _ClassVar[int]
    layout: Layout
    no_video: bool
    def __init__(self, layout: _Optional[_Union[Layout, _Mapping]] = ..., no_video: _Optional[bool] = ...) -> None: ...

class CountCrossingsRequest(_message.Message):
    __slots__ = ("camera", "line", "period", "step", "timezone", "labels", "by_label")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    BY_LABEL_FIELD_NUMBER: _ClassVar[int]
    camera: str
    line: str
    period: _query_pb2.Period
    step: str
    timezone: str
    labels: _containers.RepeatedScalarFieldContainer[str]
    by_label: bool
    def __init__(self, camera: _Optional[str] = ..., line: _Optional[str] = ..., period: _Optional[_Union[_query_pb2.Period, _Mapping]] = ..., step: _Optional[str] = ..., timezone: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ..., by_label: _Optional[bool] = ...) -> None: ...

class CrossingCount(_message.Message):
    __slots__ = ("camera", "line", "from_ms", "to_ms", "label", "left_to_right", "right_to_left")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    LEFT_TO_RIGHT_FIELD_NUMBER: _ClassVar[int]
    RIGHT_TO_LEFT_FIELD_NUMBER: _ClassVar[int]
    camera: str
    line: str
    from_ms: int
    to_ms: int
    label: str
    left_to_right: int
    right_to_left: int
    def __init__(self, camera: _Optional[str] = ..., line: _Optional[str] = ..., from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ..., label: _Optional[str] = ..., left_to_right: _Optional[int] = ..., right_to_left: _Optional[int] = ...) -> None: ...

class CountCrossingsResponse(_message.Message):
    __slots__ = ("counts",)
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    counts: _containers.RepeatedCompositeFieldContainer[CrossingCount]
    def __init__(self, counts: _Optional[_Iterable[_Union[CrossingCount, _Mapping]]] = ...) -> None: ...
