"""Where alerts are sent."""

from functools import partial

from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.managing.dialogs import ask, confirm
from roadmesh.console.outcome import Outcome, attempt
from roadmesh.console.visit import Visit
from roadmesh.console.watching.fields import KINDS, names_in, typed
from roadmesh.console.widgets import badge, sentence, tag
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.v1 import alerts_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_ADMIN


@frame.page("/webhooks", "Webhooks", "send", order=68, role=ROLE_ADMIN, group="Watch", service="watch")
def build(visit: Visit) -> None:
    _Webhooks(visit)


class _Webhooks:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._alerts = visit, visit.services.alerts
        with tag("div", classes="card stack"):
            with tag("div", classes="heading"):
                tag(
                    "p",
                    "Each gets every user's alerts that pass its filter, signed and in order.",
                    "soft grow",
                )
                ui.button("Refresh", on_click=self._reload).props("flat")
                ui.button("Add a webhook", icon="add", on_click=self._add)
            self._news, self._outcome = tag("div"), Outcome()
        self._reload()

    def _reload(self) -> None:
        self._outcome.load(self._load)

    async def _listed(self) -> list[pb.Webhook]:
        return list((await self._visit.call(self._alerts.ListWebhooks, pb.ListWebhooksRequest())).webhooks)

    async def _load(self) -> None:
        if not (hooks := await self._listed()):
            self._outcome.say(
                "send", "No webhooks", "Add one to send alerts to a pager, a chat or a program."
            )
            return
        with tag("ul", classes="list things", aria_label="Webhooks"):
            for hook in hooks:
                with tag("li"):
                    self._item(hook)

    def _item(self, hook: pb.Webhook) -> None:
        with tag("div", classes="line"):
            tag("h2", hook.name)
            badge(
                *(
                    ("failing", "bad")
                    if hook.failure
                    else ("working", "good")
                    if hook.delivered_ms
                    else ("new",)
                )
            )
            tag("span", hook.url, "soft grow")
            ui.button("Test", on_click=partial(attempt, partial(self._test, hook.name))).props("flat dense")
            ui.button("New secret", on_click=partial(self._rotate, hook)).props("flat dense")
            ui.button("Remove", color="negative", on_click=partial(self._remove, hook.name)).props(
                "flat dense"
            )
        tag("p", _sends(hook))
        last = times.shown(hook.delivered_ms, self._visit.zone) if hook.delivered_ms else "never"
        tag("small", f"Last delivered: {last} · {counted(hook.waiting, 'alert')} waiting")
        if hook.skipped:
            tag(
                "p", f"It kept refusing {counted(hook.skipped, 'alert')}, which it will not get.", "note warn"
            )
        if hook.failure:
            tag("p", f"The last try failed. {sentence(hook.failure)}", "note bad")

    def _add(self) -> None:
        async def work() -> None:
            if typed(name) in [hook.name for hook in await self._listed()]:
                raise InputError("there is a webhook of that name; choose another, or remove it first")
            wanted = pb.AlertFilter(kinds=kinds.value, names=names_in(names), cameras=names_in(cameras))
            hook = pb.Webhook(name=typed(name), url=typed(url), filter=wanted, with_historical=old.value)
            await self._set(pb.SetWebhookRequest(webhook=hook))

        with ask().form("Add a webhook", "Add", work):
            name = ui.input("Name").props("autofocus required autocomplete=off")
            url = ui.input("Address", placeholder="https://").props("required autocomplete=off")
            kinds = ui.select(KINDS, label="Only these kinds", multiple=True, value=[])
            names = ui.input("Only these queries, lists, lines or zones", placeholder="Names, with commas")
            cameras = ui.input("Only these cameras", placeholder="Ids, with commas")
            old = ui.checkbox("Also send historical alerts").props("dense")

    def _rotate(self, hook: pb.Webhook) -> None:
        work = partial(self._set, pb.SetWebhookRequest(webhook=pb.Webhook(name=hook.name), rotate=True))
        confirm(
            f"Make a new secret for {hook.name}?",
            "The old one signs too, for a day. Give its receiver the new one.",
            "Make",
            work,
        )

    async def _set(self, request: pb.SetWebhookRequest) -> None:
        made = await self._visit.call(self._alerts.SetWebhook, request)
        with self._news.clear(), tag("p", classes="note warn", role="status"):
            tag("span", f"Copy the secret of {made.webhook.name} now, since it is not shown again: ")
            tag("code", made.secret, "secret")
        self._reload()

    async def _test(self, name: str) -> None:
        failure = (await self._visit.call(self._alerts.TestWebhook, pb.TestWebhookRequest(name=name))).failure
        if failure:
            ui.notify(
                f"{name} failed the test. {sentence(failure)}", type="negative", timeout=0, close_button=True
            )
        else:
            ui.notify(f"{name} accepted the test", type="positive")

    def _remove(self, name: str) -> None:
        async def work() -> None:
            await self._visit.call(self._alerts.RemoveWebhook, pb.RemoveWebhookRequest(name=name))
            self._news.clear()
            self._reload()

        confirm(f"Remove {name}?", "Alerts that are waiting for it are not sent.", "Remove", work)


def _sends(hook: pb.Webhook) -> str:
    wanted = hook.filter
    parts = (
        ", ".join(KINDS.get(kind, "Unknown") for kind in wanted.kinds) or "Every kind",
        f"named {', '.join(wanted.names)}" if wanted.names else "",
        f"at {', '.join(wanted.cameras)}" if wanted.cameras else "",
        f"of the plate {wanted.plate}" if wanted.plate else "",
        "historical too" if hook.with_historical else "not historical",
    )
    return " · ".join(filter(None, parts))
