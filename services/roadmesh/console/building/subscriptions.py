"""The cameras that a pipeline runs on."""

from collections.abc import Sequence
from functools import partial

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.managing.dialogs import ask, confirm, purpose_field
from roadmesh.console.outcome import attempt
from roadmesh.console.refreshing import Refresher, Region
from roadmesh.console.services import QUICK_S
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import badge, dotted, paged, sentence, tag
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.v1 import pipelines_pb2 as pb
from roadmesh.v1.control_pb2 import ListCamerasRequest

_Subscription = pb.Subscription
_TONES = {
    _Subscription.STATE_RUNNING: "good",
    _Subscription.STATE_FAILED: "bad",
    _Subscription.STATE_SUSPENDED: "warn",
}
_REFRESH_S = 2


def state_badge(state: _Subscription.State, number: int | None = None) -> None:
    word = enum_word(_Subscription.State, state)
    badge(word if number is None else f"{number:,} {word}", _TONES.get(state, ""))


class Subscriptions:
    def __init__(self, visit: Visit, pipeline: pb.Pipeline) -> None:
        self._visit, self._service, self._pipeline = visit, visit.services.pipelines, pipeline
        self._reached: dict[tuple[str, str], Region] = {}
        with tag("div", classes="heading"):
            tag("h2", "Subscriptions")
            if not pipeline.withdrawn:
                ui.button("Subscribe cameras", icon="add", on_click=partial(attempt, self._subscribe))
        self.refresh = Refresher(self._fetch, self._show, _REFRESH_S).refresh
        self._list = Region()

    async def _fetch(self) -> Sequence[_Subscription]:
        request = pb.ListSubscriptionsRequest(pipeline=self._pipeline.name)
        return list((await self._visit.call(self._service.ListSubscriptions, request, QUICK_S)).subscriptions)

    def _show(self, found: Sequence[_Subscription]) -> None:
        key = [(s.camera, s.owner, s.state, s.reason, s.version, s.pinned_version) for s in found]
        self._list.show(key, partial(paged, found, self._items, 10))
        for one in found:
            self._progress(one)

    def _items(self, found: Sequence[_Subscription]) -> None:
        self._reached.clear()
        if not found:
            tag("p", "Subscribe a camera, and this pipeline runs on its video from then on.", "soft")
            return
        with tag("ul", classes="list things", aria_label="Subscriptions"):
            for one in found:
                with tag("li"):
                    self._item(one)

    def _item(self, one: _Subscription) -> None:
        with tag("div", classes="line"):
            tag("h3", one.camera)
            state_badge(one.state)
            self._reached[one.camera, one.owner] = Region(classes="grow")
            if one.state == _Subscription.STATE_FAILED:
                ui.button("Retry", on_click=partial(self._retry, one)).props("flat dense")
            ui.button("Unsubscribe", on_click=partial(self._unsubscribe, one)).props("flat dense")
        if one.reason:
            tag(
                "p",
                sentence(times.shown_in(one.reason, self._visit.zone)),
                f"note {_TONES.get(one.state, '')}",
            )
        self._progress(one)

    def _progress(self, one: _Subscription) -> None:
        facts = (
            one.owner not in ("", self._visit.caller.user.name) and f"{one.owner}'s",
            f"stays on version {one.pinned_version}" if one.pinned_version else "follows the latest version",
            one.state == _Subscription.STATE_WAITING and "no worker has had video for it yet",
            one.reached_ms and f"reached {times.shown(one.reached_ms, self._visit.zone)}",
            one.missed_frames and f"missed {counted(one.missed_frames, 'frame')}",
        )
        text = dotted(*facts)
        if region := self._reached.get((one.camera, one.owner)):
            region.show(text, partial(tag, "small", text))

    async def _subscribe(self) -> None:
        async def work() -> None:
            if not cameras.value:
                raise InputError("choose a camera")
            version = self._pipeline.version if pinned.value else 0
            request = pb.SubscribeRequest(
                pipeline=self._pipeline.name, cameras=cameras.value, version=version
            )
            await self._visit.call(self._service.Subscribe, request)
            await self.refresh()

        replies = await self._visit.collect(self._visit.services.control.ListCameras, ListCamerasRequest())
        with ask().form(f"Subscribe cameras to {self._pipeline.name}", "Subscribe", work):
            ids = [reply.camera.id for reply in replies]
            cameras = ui.select(ids, label="Cameras", multiple=True, with_input=True).props("use-chips")
            if not ids:
                tag("p", "There is no camera that you may see. Add one on the Cameras page.", "note warn")
            pinned = ui.checkbox(f"Stay on version {self._pipeline.version}").props("dense")
            pinned.visible = not self._pipeline.built_in
            purpose_field(self._visit)

    async def _retry(self, one: _Subscription) -> None:
        request = pb.RetrySubscriptionRequest(pipeline=one.pipeline, cameras=[one.camera], owner=one.owner)
        await attempt(partial(self._visit.call, self._service.RetrySubscription, request))
        await self.refresh()

    def _unsubscribe(self, one: _Subscription) -> None:
        async def work() -> None:
            request = pb.UnsubscribeRequest(pipeline=one.pipeline, cameras=[one.camera], owner=one.owner)
            await self._visit.call(self._service.Unsubscribe, request)
            await self.refresh()

        confirm(f"Unsubscribe {one.camera}?", "Its results so far stay.", "Unsubscribe", work)
