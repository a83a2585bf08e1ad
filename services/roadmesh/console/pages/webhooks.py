"""Where alerts are sent."""

from functools import partial

from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.managing.dialogs import ask, confirm
from roadmesh.console.outcome import Outcome, attempt
from roadmesh.console.visit import Visit
from roadmesh.console.watching.fields import KINDS, joined, names_in
from roadmesh.console.widgets import badge, dotted, sentence, tag, typed
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.v1 import alerts_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_ADMIN


@frame.page("/webhooks", "Webhooks", "send", order=67, role=ROLE_ADMIN, group="Watch", service="watch")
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
                ui.button("Add a webhook", icon="add", on_click=lambda: self._settings(pb.Webhook()))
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
            badge(*_health(hook))
            tag("span", hook.url, "soft grow")
            ui.button("Test", on_click=partial(attempt, partial(self._test, hook.name))).props("flat dense")
            ui.button("Change", on_click=partial(self._settings, hook)).props("flat dense")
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

    def _settings(self, given: pb.Webhook) -> None:
        """One with no name is added."""

        async def work() -> None:
            if not given.name and typed(name) in [hook.name for hook in await self._listed()]:
                raise InputError("there is a webhook of that name; choose another, or change that one")
            wanted = pb.AlertFilter(
                kinds=kinds.value, names=names_in(names), cameras=names_in(cameras), plate=typed(plate)
            )
            hook = pb.Webhook(name=typed(name), url=typed(url), filter=wanted, with_historical=old.value)
            await self._set(pb.SetWebhookRequest(webhook=hook))

        title, action = (f"Change {given.name}", "Save") if given.name else ("Add a webhook", "Add")
        now = given.filter
        with ask().form(title, action, work):
            name = ui.input("Name", value=given.name).props("autofocus required autocomplete=off")
            url = ui.input("Address", placeholder="Leave it empty to keep it" if given.name else "https://")
            url.props("autocomplete=off")
            name.visible = url.props["required"] = not given.name
            kinds = ui.select(KINDS, label="Only these kinds", multiple=True, value=list(now.kinds))
            names = ui.input("Only these queries, lists, lines or zones", placeholder="Names, with commas")
            cameras = ui.input("Only these cameras", placeholder="Ids, with commas")
            names.value, cameras.value = joined(now.names), joined(now.cameras)
            plate = ui.input("Only this plate", value=now.plate).props("autocomplete=off input-class=upper")
            old = ui.checkbox("Also send historical alerts", value=given.with_historical).props("dense")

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
        if made.secret:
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


def _health(hook: pb.Webhook) -> tuple[str, str]:
    if hook.failure:
        return "failing", "bad"
    return ("working", "good") if hook.delivered_ms else ("new", "")


def _sends(hook: pb.Webhook) -> str:
    wanted = hook.filter
    parts = (
        ", ".join(KINDS.get(kind, "Unknown") for kind in wanted.kinds) or "Every kind",
        f"named {joined(wanted.names)}" if wanted.names else "",
        f"at {joined(wanted.cameras)}" if wanted.cameras else "",
        f"of the plate {wanted.plate}" if wanted.plate else "",
        "historical too" if hook.with_historical else "not historical",
    )
    return dotted(*parts)
