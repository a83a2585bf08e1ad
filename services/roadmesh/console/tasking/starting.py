"""The form that starts a task."""

from collections.abc import Sequence

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.managing.dialogs import ask, purpose_field
from roadmesh.console.outcome import attempt
from roadmesh.console.tasking.status import task_address
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, tag
from roadmesh.domain.errors import InputError
from roadmesh.v1 import tasks_pb2 as pb
from roadmesh.v1.pipelines_pb2 import ListPipelinesRequest
from roadmesh.v1.video_pb2 import KeptVideo, ListVideoRequest

_UPLOADS, _CAMERA = "Uploads", "A camera's video"


async def start_task(
    visit: Visit, pipeline: str = "", yaml: str = "", uploads: Sequence[str] = (), before_leaving: str = ""
) -> None:
    """With neither a pipeline nor its YAML, the user chooses one. `before_leaving` is JavaScript."""

    async def offer() -> None:
        replies = await visit.collect(visit.services.video.ListVideo, ListVideoRequest())
        published = (
            await visit.call(visit.services.pipelines.ListPipelines, ListPipelinesRequest())
        ).pipelines
        with ask().form("Try it as a task" if yaml else "Start a task", "Start", lambda: start(name, video)):
            names = [one.name for one in published]
            name = ui.select(names, label="Pipeline", value=pipeline if pipeline in names else names[0])
            name.visible = not yaml
            video = _VideoFields([one for reply in replies for one in reply.video], uploads, visit.zone)
            purpose_field(visit)

    async def start(name: ui.select, video: "_VideoFields") -> None:
        source = {"yaml": yaml} if yaml else {"pipeline": name.value}
        request = pb.CreateTaskRequest(video=video.value, **source)
        task = (await visit.call(visit.services.tasks.CreateTask, request)).task
        ui.run_javascript(before_leaving)
        ui.navigate.to(task_address(task.id))

    await attempt(offer)


class _VideoFields:
    def __init__(self, kept: Sequence[KeptVideo], chosen: Sequence[str], zone: str) -> None:
        self._zone = zone
        self._live = [one for one in kept if not one.recording]
        files = {
            one.recording: f"{one.name}, {times.shown(one.from_ms, zone)}" for one in kept if one.recording
        }
        cameras = list(dict.fromkeys(one.camera for one in self._live))
        self._kind = ui.toggle([_UPLOADS, _CAMERA], value=_CAMERA if cameras and not files else _UPLOADS)
        self._kind.props("no-caps unelevated dense spread").classes("choice")
        with tag("div", classes="stack") as for_uploads:
            chosen = [id for id in chosen if id in files]
            self._files = ui.select(files, label="Files", multiple=True, value=chosen).props("use-chips")
            with tag("small"):
                tag("span", "Only uploads that were kept are here. " if files else "No upload is kept. ")
                link("Upload video", "/upload")
        with tag("div", classes="stack") as for_camera:
            self._camera = ui.select(cameras, label="Camera", with_input=True, on_change=self._span)
            with tag("div", classes="fields"):
                self._ends = [ui.input(end).props("type=datetime-local step=1") for end in ("From", "To")]
                for field in self._ends:
                    field.style("flex-basis: 230px")
            self._kept = tag("div")
            self._camera.value = cameras[0] if len(cameras) == 1 else None
            self._span()

        def show() -> None:
            for_uploads.visible, for_camera.visible = (
                self._kind.value == _UPLOADS,
                self._kind.value == _CAMERA,
            )

        self._kind.on_value_change(show)
        show()

    def _span(self) -> None:
        own = [one for one in self._live if one.camera == self._camera.value]
        text = "" if self._live else "No camera keeps its video. An admin can configure one to."
        if own:
            first, last = (times.shown(ms, self._zone) for ms in (own[0].from_ms, own[-1].to_ms))
            text = f"Kept from {first} until {last}. An empty end takes all of it."
        with self._kept.clear():
            tag("small", text)

    @property
    def value(self) -> pb.TaskVideo:
        if self._kind.value == _UPLOADS:
            if not self._files.value:
                raise InputError("choose a file")
            return pb.TaskVideo(recordings=self._files.value)
        if not self._camera.value:
            raise InputError("choose a camera")
        from_ms, to_ms = (
            times.read(field.value, self._zone, is_end=bool(index)) if field.value else None
            for index, field in enumerate(self._ends)
        )
        return pb.TaskVideo(camera=self._camera.value, from_ms=from_ms, to_ms=to_ms)
