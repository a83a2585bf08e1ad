"""Reads a plug-in's types from its annotations."""

import inspect
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, RootModel

from roadmesh.plugins.stage import Stage
from roadmesh.plugins.values import Detection, Frame, Object, Picture, Track

_KINDS = {Picture: "frames", Frame: "frameinfo", Detection: "detections", Track: "tracks", Object: "objects"}
_SEVERAL = (list, Sequence, Iterable, Iterator, Generator)


class BreachError(Exception):
    """The plug-in does not keep to the interface. The message needs no traceback."""


class _Nothing(BaseModel):
    pass


@dataclass(frozen=True)
class Signature:
    inputs: dict[str, type]
    """For a list, the type of its items."""
    needs_picture: bool
    output: type
    config: type[BaseModel]
    state: type[BaseModel]

    @classmethod
    def of(cls, stage: Any) -> "Signature":
        if not (isinstance(stage, type) and issubclass(stage, Stage)):
            raise BreachError("it is not a subclass of roadmesh.plugins.Stage")
        process = getattr(stage, "process", None)
        if not inspect.isfunction(process):
            raise BreachError("it has no method `process`")
        if inspect.iscoroutinefunction(process) or inspect.isasyncgenfunction(process):
            raise BreachError("`process` may not be async")
        hints, own = get_type_hints(process), get_type_hints(stage)
        _, *names = inspect.signature(process).parameters
        if not names:
            raise BreachError("`process` needs an input, such as `detections: list[Detection]`")
        return cls(
            inputs={name: _input(name, hints.get(name)) for name in names},
            needs_picture=any(hints[name] is Picture for name in names),
            output=_output(hints.get("return")),
            config=_model("config", own.get("config", hasattr(stage, "config") or _Nothing)),
            state=_model("state", own.get("state", hasattr(stage, "state") or _Nothing)),
        )


def kind_of(value: type) -> str:
    """A type keeps its name when it moves within its package."""
    return _KINDS.get(value) or f"{value.__module__.partition('.')[0]}.{value.__name__}"


def _input(name: str, hint: Any) -> type:
    if hint is Frame:
        return Frame
    if _present(hint) is Picture:
        return Picture
    item: Any = get_args(hint)[0] if get_origin(hint) in _SEVERAL[:3] and get_args(hint) else None
    if item in (Detection, Track, Object) or _is_model(item):
        return item  # type: ignore[no-any-return]
    raise BreachError(
        f"the argument `{name}` of `process` should be annotated as Frame, Picture, "
        "or a list of Detection, Track, Object or a pydantic model"
    )


def _output(hint: Any) -> type:
    hint = _present(hint)
    item: type = get_args(hint)[0] if get_origin(hint) in _SEVERAL and get_args(hint) else hint
    if item is Detection or _is_model(item):
        return item
    raise BreachError(
        "the result of `process` should be annotated as T, `T | None`, list[T] or Iterator[T], "
        "where T is Detection or a pydantic model"
    )


def _model(name: str, hint: Any) -> type[BaseModel]:
    if not _is_model(hint):
        raise BreachError(f"`{name}` should be annotated with a pydantic model, as in `{name}: MyModel`")
    model: type[BaseModel] = hint
    if name == "state" and (
        bare := [key for key, field in model.model_fields.items() if field.is_required()]
    ):
        raise BreachError(f"the state's field `{bare[0]}` needs a default")
    return model


def _present(hint: Any) -> Any:
    """`T` for `T | None`."""
    others = [part for part in get_args(hint) if part is not NoneType]
    return others[0] if get_origin(hint) in (Union, UnionType) and len(others) == 1 else hint


def _is_model(hint: Any) -> bool:
    """One that is a JSON object."""
    return isinstance(hint, type) and issubclass(hint, BaseModel) and not issubclass(hint, RootModel)
