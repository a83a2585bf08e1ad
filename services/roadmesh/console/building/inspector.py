"""The form of one node."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from roadmesh.console.building.draft import Draft, ports
from roadmesh.console.building.parameters import parameter_fields
from roadmesh.console.managing.dialogs import ask
from roadmesh.console.widgets import tag, typed
from roadmesh.pipelines.graph import Kind, Node

Change = Callable[[Draft], str]


def inspector(
    draft: Draft, node: Node, apply: Callable[..., None], rename: Callable[[str, str], None]
) -> ui.element:
    """`apply` takes a `Change`, and whether to draw this form again. Gives the place for its faults."""
    name = node.name
    with tag("div", classes="line"):
        tag("h2", name, "grow")
        ui.button("Rename", on_click=partial(_rename, name, rename)).props("flat dense")
        ui.button("Remove", color="negative", on_click=lambda: apply(lambda now: now.removed(name))).props(
            "flat dense"
        )
    faults = tag("div", classes="stack fault")
    if not (kind := node.kind):
        return faults
    about(kind)

    def connect(port: int, event: ValueChangeEventArguments[Any]) -> None:
        apply(lambda now: now.connected(name, port, event.value or ""))

    for port, label in ports(node).items():
        givers = [n.name for n in draft.pipeline.nodes if kind.inputs[port] in n.outputs and n is not node]
        ui.select(
            list(dict.fromkeys(filter(None, [*givers, node.feeds[port]]))),
            label=f"Reads {label} from",
            value=node.feeds[port] or None,
            clearable=True,
            on_change=partial(connect, port),
        )
    parameter_fields(
        kind.schema,
        node.parameters,
        lambda key, value: apply(lambda now: now.with_parameter(name, key, value), False),
    )
    result = ui.checkbox("Its output is a result", value=name in draft.pipeline.results).props("dense")
    result.on_value_change(lambda event: apply(lambda now: now.with_result(name, bool(event.value))))
    return faults


def about(kind: Kind) -> None:
    with tag("div"):
        tag("p", kind.description)
        tag("small", f"{kind.name} {kind.version}" + (f", by {kind.owner}" if kind.owner else ""))


def _rename(name: str, rename: Callable[[str, str], None]) -> None:
    async def work() -> None:
        if typed(field) != name:
            rename(name, typed(field))

    with ask().form(f"Rename {name}", "Rename", work):
        field = ui.input("New name", value=name).props("autofocus required autocomplete=off maxlength=63")
