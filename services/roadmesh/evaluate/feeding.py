"""Runs a graph's steps over pictures or a video, and stores nothing, so that no variant gains by reuse."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from roadmesh.domain.errors import InputError
from roadmesh.pipelines.graph.merging import Step
from roadmesh.recognize.photo import load_photo
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.source import Source
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import DEAD_LETTERS, END_OF_STREAM, FRAME_INFO, FRAMES, Record, Topic
from roadmesh.v1 import records_pb2 as pb

PICTURE_MS = 1000


@dataclass(frozen=True)
class Pictures:
    """As consecutive frames, in place of decode's."""

    files: Sequence[Path]
    topic = FRAMES

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        for index, file in enumerate(self.files):
            frame = FRAMES.end_of_frame(index * PICTURE_MS, pb.FRAME_STATUS_ANALYSED)
            yield replace(frame, pixels=load_photo(file), offset=index)
        yield replace(FRAMES.marker(len(self.files) * PICTURE_MS, END_OF_STREAM), offset=len(self.files))


@dataclass(frozen=True)
class Beginning:
    """A source's first few records."""

    source: Source
    count: int

    @property
    def topic(self) -> Topic[Any]:
        return self.source.topic

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        with closing(self.source.read(0)) as records:
            *first, last = filter(None, islice(records, self.count + 1))
        yield from first
        yield replace(self.topic.marker(last.time_ms, END_OF_STREAM), offset=last.offset)


def output_of(step: Step, type: str, source: Source) -> list[Record[Any]]:
    """Without markers. Only the steps that lead to it run."""
    found: list[Record[Any]] = []

    def observe(records: Sequence[Record[Any]]) -> None:
        for record in records:
            if record.topic is DEAD_LETTERS:
                raise InputError(f"{record.value.stage}: {record.value.reason}")
            if record.topic is step.outputs[type] and record.marker is None:
                if record.value.DESCRIPTOR is pb.SightingRecord.DESCRIPTOR:
                    record.value.ClearField("crop")
                found.append(record)

    with ExitStack() as opened:
        stages: list[Stage] = [
            _Describe() if source.topic is FRAMES and not one.inputs else opened.enter_context(one.open())
            for one in leading_to(step)
        ]
        run_groups(_NoLog(), Run("", "", {}), [Group("evaluate", stages, source)], observe=observe)
    return found


def leading_to(step: Step) -> list[Step]:
    """In data-flow order, with the step itself."""
    ordered: dict[Step, None] = {}

    def visit(one: Step) -> None:
        if one not in ordered:
            for feed in one.inputs:
                visit(feed.step)
            ordered[one] = None

    visit(step)
    return list(ordered)


class _Describe(Stage):
    name = "pictures"
    version = 1
    inputs = (FRAMES,)
    outputs = (FRAME_INFO,)

    def process(self, moments: Sequence[Moment]) -> Iterator[Record[pb.FrameInfoRecord]]:
        for moment in moments:
            if moment.is_frame and (pixels := moment.end_of_frame(FRAMES).pixels) is not None:
                rows, columns = pixels.shape[:2]
                yield FRAME_INFO.end_of_frame(moment.time_ms, moment.status, columns=columns, rows=rows)


class _NoLog:
    def commit(self, run: Run, group: str, entries: Sequence[Entry], checkpoint: Checkpoint) -> None:
        pass

    def checkpoint(self, run: Run, group: str) -> Checkpoint | None:
        return None

    def fetch(self, run: Run, topic: Topic[Any], offset: int) -> list[Entry]:
        return []
