"""Calls a plug-in with plain JSON values, and checks what it gives back."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from roadmesh.plugins.signature import BreachError, Signature
from roadmesh.plugins.values import Detection, Frame, Picture

# The first two are for one frame.
MAX_VALUES = 1000
MAX_OUTPUT_BYTES = 256_000
MAX_STATE_BYTES = 512_000

_DETECTION = TypeAdapter(Detection)


def configuration(model: type[BaseModel], parameters: Mapping[str, Any]) -> BaseModel:
    """A misspelt key is refused, at any depth."""
    return model.model_validate(parameters, extra="forbid")


def causes(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:3])


class Instance:
    def __init__(self, stage: Any, parameters: Mapping[str, Any], state: str | None = None) -> None:
        signature = self._signature = Signature.of(stage)
        self._readers: dict[str, TypeAdapter[Any]] = {
            name: TypeAdapter(Frame if item is Frame else list[item])  # type: ignore[valid-type]
            for name, item in signature.inputs.items()
            if item is not Picture
        }
        self._stage = stage()
        self._stage.config = configuration(signature.config, parameters)
        self._stage.state = signature.state() if state is None else self._restored(state)
        self._stage.start()

    def process(self, inputs: Mapping[str, Any]) -> list[str]:
        """The output as JSON. A picture is given as it is."""
        arguments = dict(inputs)
        for name, reader in self._readers.items():
            try:
                arguments[name] = reader.validate_json(json.dumps(inputs[name]), by_name=True)
            except ValidationError as error:
                raise BreachError(f"its input `{name}` does not fit its type: {causes(error)}") from None
        return self._written(self._stage.process(**arguments))

    def finish(self) -> list[str]:
        return self._written(self._stage.finish())

    def snapshot(self) -> str:
        state = self._stage.state
        if not isinstance(state, self._signature.state):
            raise BreachError(f"its state is {_called(state)}, not {self._signature.state.__name__}")
        try:
            saved = json.dumps(state.model_dump(mode="json", warnings=False, round_trip=True))
        except ValueError as error:
            raise BreachError(f"its state cannot be saved as JSON: {error}") from None
        if len(saved) > MAX_STATE_BYTES:
            raise BreachError(f"its state has grown past {MAX_STATE_BYTES:,} bytes; drop what is over")
        # Or else a fault would show only after a restart. NaN never equals itself.
        before, after = state.model_dump(warnings=False), self._restored(saved).model_dump()
        if changed := [key for key in before if before[key] != after[key] and "NaN" not in saved]:
            raise BreachError(
                f"its state's `{changed[0]}` changes when saved as JSON; annotate it more exactly"
            )
        return saved

    def restore(self, saved: str) -> None:
        self._stage.state = self._restored(saved)

    def _restored(self, saved: str) -> BaseModel:
        try:
            return self._signature.state.model_validate_json(saved, by_name=True)
        except ValidationError as error:
            raise BreachError(f"its state does not fit its type: {causes(error)}") from None

    def _written(self, result: Any) -> list[str]:
        if result is None:
            return []
        # A pydantic model is iterable, over its fields.
        is_one = isinstance(result, BaseModel | Mapping | str | bytes) or not isinstance(result, Iterable)
        written, size = [], 0
        for value in [result] if is_one else result:
            written.append(self._json(value))
            size += len(written[-1].encode())
            if len(written) > MAX_VALUES:
                raise BreachError(f"it gave over {MAX_VALUES:,} values for one frame")
            if size > MAX_OUTPUT_BYTES:
                raise BreachError(f"it gave over {MAX_OUTPUT_BYTES:,} bytes for one frame")
        return written

    def _json(self, value: Any) -> str:
        wanted = self._signature.output
        if not isinstance(value, wanted):
            raise BreachError(f"it gave {_called(value)}, but `process` is annotated with {wanted.__name__}")
        try:
            if isinstance(value, BaseModel):
                return value.model_dump_json(warnings="error")
            # NumPy's numbers become Python's.
            plain = to_jsonable_python(value, fallback=lambda number: number.tolist())
            return _DETECTION.dump_json(_DETECTION.validate_python(plain)).decode()
        except ValidationError as error:
            raise BreachError(f"it gave a faulty {wanted.__name__}: {causes(error)}") from None


def _called(value: Any) -> str:
    return f"a value of type {type(value).__name__}"
