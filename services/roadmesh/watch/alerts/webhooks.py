"""What an admin does with webhooks."""

import secrets
import threading
from collections.abc import Iterator
from itertools import islice

from roadmesh.access.gate import Gate
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.webhooks import WebhookBook
from roadmesh.v1 import alerts_pb2 as pb
from roadmesh.v1.stored_alerts_pb2 import StoredWebhook
from roadmesh.watch.alerts.choosing import Wanted
from roadmesh.watch.alerts.posting import post
from roadmesh.watch.alerts.signing import body_of, secret_of, signed_headers
from roadmesh.watch.alerts.urls import parse_url, shown_url

MAX_WEBHOOKS = 50
_MAX_READ = 10_000
_KEY_BYTES = 32
_OLD_KEY_MS = 86_400_000


class Webhooks:
    def __init__(self, store: Store, gate: Gate) -> None:
        self._gate, self._book, self._log = gate, WebhookBook(store.shelves), AlertLog(store)

    def set(self, request: pb.SetWebhookRequest) -> pb.SetWebhookResponse:
        given, existing = _checked(request.webhook), self._book.all()
        if given.name not in existing and len(existing) >= MAX_WEBHOOKS:
            raise InputError(f"a site may have {MAX_WEBHOOKS} webhooks")
        key, end = secrets.token_bytes(_KEY_BYTES), self._log.end()

        def edit(hook: StoredWebhook) -> None:
            if not (given.url or hook.webhook.url):
                raise InputError(f"there is no webhook {given.name!r}, and a new one needs a URL")
            if not hook.key:
                hook.key, hook.position = key, end
            elif request.rotate:
                hook.old_key, hook.old_key_until_ms, hook.key = hook.key, now_ms() + _OLD_KEY_MS, key
            if given.HasField("filter"):
                hook.webhook.ClearField("filter")
            hook.webhook.MergeFrom(given)
            _try_again_now(hook)

        edit(planned := existing.get(given.name) or StoredWebhook())
        terms = pb.SetWebhookRequest(webhook=_settings(planned.webhook), rotate=request.rotate)
        plates = [terms.webhook.filter.plate] if terms.webhook.filter.plate else []
        self._gate.audit("set_webhook", terms, plates, needs_purpose=False)
        hook = self._book.change(given.name, edit, create=True)
        return pb.SetWebhookResponse(webhook=self._shown(hook), secret=secret_of(key) * (hook.key == key))

    def listed(self) -> Iterator[pb.Webhook]:
        return map(self._shown, self._book.all().values())

    def remove(self, name: str) -> None:
        self._named(name)
        self._gate.audit("remove_webhook", {"name": name}, needs_purpose=False)
        self._book.remove(name)

    def test(self, name: str, stop: threading.Event) -> str:
        """Returns why it failed. One that passes is sent its backlog at once."""
        hook = self._named(name)
        self._gate.audit("test_webhook", {"name": name}, needs_purpose=False)
        body = body_of("webhook.test", now_ms(), {"name": name})
        headers = signed_headers(hook, f"msg_{secrets.token_hex(12)}", body)
        if not (failure := post(hook.webhook.url, headers, body, stop).failure):
            self._book.change(name, _try_again_now)
        return failure

    def _named(self, name: str) -> StoredWebhook:
        if hook := self._book.get(_checked_name(name)):
            return hook
        raise NotFoundError(f"there is no webhook {name!r}")

    def _shown(self, hook: StoredWebhook) -> pb.Webhook:
        shown = hook.webhook
        unsent = islice(self._log.oldest_first(hook.position), _MAX_READ)
        wanted = filter(Wanted(shown.filter, shown.with_historical), unsent)
        shown.url, shown.waiting = shown_url(shown.url), sum(1 for _ in wanted)
        return shown


def _checked(webhook: pb.Webhook) -> pb.Webhook:
    """Only the fields that a caller sets."""
    Wanted(webhook.filter, webhook.with_historical)
    return pb.Webhook(
        name=_checked_name(webhook.name),
        url=webhook.url and parse_url(webhook.url),
        filter=webhook.filter if webhook.HasField("filter") else None,
        with_historical=webhook.with_historical if webhook.HasField("with_historical") else None,
    )


def _checked_name(name: str) -> str:
    if not name.strip():
        raise InputError("a webhook needs a name")
    if "://" in name:
        raise InputError("a webhook's name is not its URL; give the name first")
    return check_name(name, "a webhook's name")


def _settings(webhook: pb.Webhook) -> pb.Webhook:
    return pb.Webhook(
        name=webhook.name,
        url=shown_url(webhook.url),
        filter=webhook.filter,
        with_historical=webhook.with_historical,
    )


def _try_again_now(hook: StoredWebhook) -> None:
    hook.failures = hook.refusals = hook.retry_ms = 0
    hook.webhook.failure = ""
