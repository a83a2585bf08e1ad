"""A plug-in as a stage of the runtime."""

import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from roadmesh.domain.boxes import Image
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import format_time
from roadmesh.plugins.hosting.errors import ChildError, ClosedError, PluginError
from roadmesh.plugins.hosting.plugin import Plugin, load
from roadmesh.plugins.hosting.process import Child
from roadmesh.plugins.hosting.records import BUILT_IN, frame_of, items_of, records_of, values_topic
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import Record, Topic
from roadmesh.v1 import records_pb2 as pb


class _Saved(State):
    state: str | None = None
    frames: dict[str, dict[str, Any]] = {}
    """The latest on each input, for what arrives between frames."""
    detections: list[str] = []
    """Carried over the frames in which nothing moved."""


class PluginStage(Stage):
    version = 1
    logs_video = False

    def __init__(
        self,
        plugin: Plugin,
        parameters: Mapping[str, Any],
        inputs: Mapping[str, Topic[Any]],
        output: Topic[Any] | None,
        name: str,
    ) -> None:
        self._plugin, self._given, self._checked = plugin, dict(parameters), plugin.checked(parameters)
        self._ports = {port: inputs.get(port) or BUILT_IN[kind] for port, kind in plugin.inputs.items()}
        self._output = output or BUILT_IN.get(plugin.output) or values_topic(name)
        vars(self).update(
            name=name, inputs=tuple(dict.fromkeys(self._ports.values())), outputs=(self._output,)
        )
        self._saved = _Saved()
        self._child: Child | None = None
        self._closed = False
        self._lock = threading.Lock()

    def parameters(self) -> Mapping[str, object]:
        plugin = self._plugin
        return {
            "plugin": plugin.name,
            "version": plugin.version,
            "code": plugin.code,
            "config": self._checked,
        }

    def process(self, moments: Sequence[Moment]) -> Iterator[Record[Any]]:
        for moment in moments:
            values = self._values(moment)
            if moment.is_last:
                values = values + self._call("finish", "at the end of the stream")
                self.close()
            # Detections outside a frame would have nothing to be tracked in.
            is_gap = moment.status == pb.FRAME_STATUS_GAP
            if self._plugin.output not in BUILT_IN or (moment.is_frame and not is_gap):
                yield from records_of(values, self._plugin.output, self._output, moment.time_ms)
            if moment.is_frame:
                yield self._output.end_of_frame(moment.time_ms, moment.status)

    def snapshot(self) -> bytes:
        if self._child:
            self._saved.state = self._call("snapshot", "while its state was saved")
        return self._saved.dump()

    def restore(self, snapshot: bytes) -> None:
        self._saved = _Saved.load(snapshot)

    def close(self) -> None:
        """From any thread. A call in progress raises StoppedError."""
        with self._lock:
            self._closed = True
        if self._child:
            self._child.close()

    def _values(self, moment: Moment) -> list[str]:
        is_seen = moment.is_frame and moment.status != pb.FRAME_STATUS_GAP
        inputs: dict[str, Any] = {}
        pictures: dict[str, tuple[int, Image]] = {}
        for port, topic in self._ports.items():
            if topic.schema is pb.FrameRecord:
                inputs[port] = None
                if is_seen and (pixels := moment.end_of_frame(topic).pixels) is not None:
                    pictures[port] = moment.time_ms, pixels
            elif topic.schema is pb.FrameInfoRecord:
                if is_seen:
                    self._saved.frames[port] = frame_of(moment.end_of_frame(topic).value)
                inputs[port] = {"width": 0, "height": 0, "time_ms": moment.time_ms}
                inputs[port] |= self._saved.frames.get(port, {})
            else:
                inputs[port] = items_of(moment, topic)
        if self._plugin.needs_picture and not pictures:
            return self._saved.detections if is_seen else []
        # A track can end, and a plug-in finish, where there is no frame.
        if not is_seen and not any(items for items in inputs.values() if isinstance(items, list)):
            return []
        values: list[str] = self._call("process", moment.time_ms, inputs=inputs, pictures=pictures)
        if self._plugin.needs_picture and self._plugin.output in BUILT_IN:
            self._saved.detections = values
        return values

    def _call(self, method: str, when: str | int, **arguments: Any) -> Any:
        try:
            child = self._child or self._start()
        except ChildError as error:
            raise self._failure("as it started", error) from None
        try:
            return child.call(method, self._plugin.limits.timeout_s, **arguments)
        except ChildError as error:
            raise self._failure(when, error) from None

    def _start(self) -> Child:
        plugin = self._plugin
        with self._lock:
            if self._closed:
                raise ClosedError
            try:
                child = self._child = Child()
            except OSError as error:  # No fault of the frame's, nor of the plug-in's.
                raise UnavailableError(
                    f"the plug-in {plugin.name} cannot be given a process: {error}"
                ) from None
        weakref.finalize(self, child.close)
        if load(child, plugin.target, plugin.limits)["code"] != plugin.code:
            raise ChildError("its code has changed since the pipeline was checked")
        child.call("start", plugin.limits.start_timeout_s, parameters=self._given, state=self._saved.state)
        return child

    def _failure(self, when: str | int, error: ChildError) -> Exception:
        if self._closed:
            return ClosedError()
        self.close()
        when = f"on the frame at {format_time(when)}" if isinstance(when, int) else when
        return PluginError(f"the plug-in {self._plugin.name} failed {when}: {error}", self.name)
