"""A field for each of a stage's parameters, made from their JSON Schema."""

from collections.abc import Callable, Mapping
from typing import Any

from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from roadmesh.console.building.editing import value_of, written
from roadmesh.console.widgets import sentence, tag
from roadmesh.domain.errors import InputError

_SCALARS = ("string", "number", "integer")
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to", "exclusiveMaximum": "below"}

Schema = Mapping[str, Any]


def parameter_fields(schema: Schema, given: Mapping[str, Any], change: Callable[[str, Any], object]) -> None:
    """`change` gets a parameter's name, and its value or None for its default."""
    for name, described in schema.get("properties", {}).items():
        shape = _resolved(described, schema)
        with tag("div"):
            field = _field(name, shape, schema, given.get(name), change)
            bounds = " ".join(f"{word} {shape[key]:,g}" for key, word in _BOUNDS.items() if key in shape)
            default = described.get("default")
            notes = (
                name in schema.get("required", ()) and "required",
                described.get("description"),
                bounds,
                isinstance(field, ui.select)
                and default not in (None, [])
                and f"by default, {_text(default)}",
            )
            tag("small", " ".join(sentence(note) for note in notes if note))


def _field(
    name: str, shape: Schema, schema: Schema, value: Any, change: Callable[[str, Any], object]
) -> ui.input | ui.select:
    is_list = shape.get("type") == "array"
    choices = _resolved(shape.get("items", {}), schema).get("enum") if is_list else shape.get("enum")
    if choices := [True, False] if shape.get("type") == "boolean" else choices:
        items = value if isinstance(value, list) else [] if value is None else _text(value).split(",")
        chosen = [_text(item).strip() for item in items]
        return ui.select(
            list(dict.fromkeys([*map(_text, choices), *chosen])),
            label=name,
            value=chosen if is_list else next(iter(chosen), None),
            multiple=is_list,
            clearable=True,
            on_change=lambda event: change(
                name, list(event.value) if is_list and event.value else event.value or None
            ),
        )

    def typed(event: ValueChangeEventArguments[Any]) -> None:
        text = (event.value or "").strip()
        try:
            change(name, (text if shape.get("type") in _SCALARS else value_of(text)) if text else None)
        except InputError as error:
            field.error = sentence(error)
        else:
            field.error = None

    default = "" if shape.get("default") is None else _text(shape["default"])
    field = ui.input(name, value="" if value is None else _text(value), placeholder=default, on_change=typed)
    return field.props("debounce=350 autocomplete=off spellcheck=false")


def _resolved(shape: Schema, schema: Schema) -> Schema:
    """Through a reference, and without the null of an optional value."""
    kinds = [kind for kind in shape.get("anyOf", ()) if kind.get("type") != "null"]
    shape = {**shape, **(kinds[0] if len(kinds) == 1 else {})}
    return {**schema.get("$defs", {}).get(shape.get("$ref", "").rpartition("/")[2], {}), **shape}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else written(value, on_one_line=True)
