"""Subscriptions, as the current caller sees and changes them."""

import secrets
from collections import defaultdict
from collections.abc import Sequence

from roadmesh.access.accounts import AccountBook
from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.pipelines.live.roster import Standing
from roadmesh.pipelines.published import heads, named, offered, version_of
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.pipelines.subscriptions import Key, Progress, Subscription, SubscriptionBook
from roadmesh.v1 import pipelines_pb2 as pb

# Every worker holds every subscription, and runs a process for each plug-in on each camera.
SITE_SUBSCRIPTIONS, USER_SUBSCRIPTIONS, CAMERA_PIPELINES = 10_000, 200, 16
CAMERAS_AT_ONCE = 1000


class Subscriptions:
    def __init__(self, store: Store, registry: Registry, config: Config, gate: Gate) -> None:
        self._shelves, self._registry, self._config, self._gate = store.shelves, registry, config, gate
        self._book, self._accounts = SubscriptionBook(store.shelves), AccountBook(store).latest

    def subscribe(self, request: pb.SubscribeRequest) -> list[pb.Subscription]:
        head = offered(self._shelves, request.pipeline)
        version_of(head, pinned := request.version)
        keys, known = _keys(head.name, request.cameras), self._gate.listed(self._registry.cameras())
        if unknown := [key.camera for key in keys if key.camera not in known]:
            raise NotFoundError(f"there is no camera {unknown[0]!r}; `roadmesh cameras add` registers one")
        _check_room(keys, {one.key: one.pinned_version for one in self._book.all()}, pinned)
        self._gate.audit("subscribe", request)

        def edit(key: Key, old: Subscription | None) -> Subscription:
            one = old or Subscription(id=secrets.token_hex(12), subscribed_ms=now_ms(), **key._asdict())
            return one if one.pinned_version == pinned else one.retried().changed(pinned_version=pinned)

        return self._described(self._book.change(keys, edit))

    def unsubscribe(self, request: pb.UnsubscribeRequest) -> None:
        keys = self._existing(request)
        self._gate.audit("unsubscribe", request, needs_purpose=False)
        self._book.change(keys, lambda *_: None)

    def retry(self, request: pb.RetrySubscriptionRequest) -> list[pb.Subscription]:
        def edit(_: Key, old: Subscription | None) -> Subscription | None:
            return old.retried() if old and old.failure else old

        keys = self._existing(request)
        self._gate.audit("retry_subscription", request, needs_purpose=False)
        return self._described(self._book.change(keys, edit))

    def listed(self, request: pb.ListSubscriptionsRequest) -> list[pb.Subscription]:
        who, pipeline = caller.get(), request.pipeline and named(self._shelves, request.pipeline).name
        own = (one for one in self._book.all() if who.is_admin or one.owner == who.name)
        return self._described(
            [one for one in own if pipeline in ("", one.pipeline) and request.camera in ("", one.camera)]
        )

    def _existing(self, request: pb.UnsubscribeRequest | pb.RetrySubscriptionRequest) -> list[Key]:
        who = caller.get()
        if request.owner not in ("", who.name) and not who.is_admin:
            raise DeniedError("only an admin may change somebody else's subscription")
        keys = _keys(named(self._shelves, request.pipeline).name, request.cameras, request.owner)
        for key in keys:
            if self._book.get(key) is None:
                raise NotFoundError(
                    f"{key.owner[:100]} has not subscribed camera {key.camera!r} to {key.pipeline}; "
                    "`roadmesh pipelines subscriptions` shows who has"
                )
        return keys

    def _described(self, subscriptions: Sequence[Subscription]) -> list[pb.Subscription]:
        if not subscriptions:
            return []
        pipelines, progress = heads(self._shelves), self._book.progress(one.id for one in subscriptions)
        accounts, grants = self._accounts.fresh(), self._gate.grants.latest.fresh()
        return [
            _message(
                Standing.of(one, pipelines[one.pipeline], accounts, grants, self._config),
                progress.get(one.id),
            )
            for one in subscriptions
        ]


def _keys(pipeline: str, cameras: Sequence[str], owner: str = "") -> list[Key]:
    if not 1 <= len(cameras) <= CAMERAS_AT_ONCE:
        raise InputError(f"name from 1 to {CAMERAS_AT_ONCE:,} cameras")
    return [Key(pipeline, check_id(camera), owner or caller.get().name) for camera in dict.fromkeys(cameras)]


def _check_room(asked: Sequence[Key], pinned_versions: dict[Key, int], pinned: int) -> None:
    who, after = caller.get(), pinned_versions | dict.fromkeys(asked, pinned)
    own = 0 if who.is_admin else sum(key.owner == who.name for key in after)
    for holder, held, most in (
        ("a user", own, USER_SUBSCRIPTIONS),
        ("a site", len(after), SITE_SUBSCRIPTIONS),
    ):
        if held > most:
            raise InputError(f"{holder} may have {most:,} subscriptions, and this would make {held:,}")
    running = defaultdict(set)
    for key, version in after.items():
        running[key.camera].add((key.pipeline, version))
    if full := [key.camera for key in asked if len(running[key.camera]) > CAMERA_PIPELINES]:
        raise InputError(f"camera {full[0]!r} runs {CAMERA_PIPELINES} pipelines, which is the limit")


def _message(standing: Standing, progress: Progress | None) -> pb.Subscription:
    one = standing.stored
    message = pb.Subscription(
        **one.key._asdict(),
        pinned_version=one.pinned_version,
        subscribed_ms=one.subscribed_ms,
        version=standing.version.number,
        state=pb.Subscription.STATE_RUNNING if progress else pb.Subscription.STATE_WAITING,
    )
    if standing.suspension:
        message.state, message.reason = pb.Subscription.STATE_SUSPENDED, standing.suspension
        return message
    if failure := standing.failure:
        message.state, message.reason = pb.Subscription.STATE_FAILED, failure.reason
        message.failed_node = failure.node
    if progress:
        message.reached_ms, message.missed_frames = progress.reached_ms, progress.missed_frames
    return message
