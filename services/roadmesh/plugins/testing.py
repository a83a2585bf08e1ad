"""Tests a plug-in with no video, in the test's own process, so that a debugger reaches it."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from roadmesh.plugins.instance import Instance
from roadmesh.plugins.signature import Signature
from roadmesh.plugins.stage import Stage
from roadmesh.plugins.values import Picture

__all__ = ["run"]


def run(
    stage: type[Stage], frames: Iterable[Mapping[str, Any]], parameters: Mapping[str, Any] | None = None
) -> list[Any]:
    """All that the stage gives for a stream. Each frame is the arguments of `process`, by name.

    Types and limits are checked as in a pipeline, and the state is saved and read back after each frame.
    """
    signature, instance = Signature.of(stage), Instance(stage, parameters or {})
    written = []
    for frame in frames:
        if frame.keys() != signature.inputs.keys():
            raise TypeError(f"each frame should have the keys {', '.join(signature.inputs)}")
        plain = {k: v if isinstance(v, Picture) else to_jsonable_python(v) for k, v in frame.items()}
        written += instance.process(plain)
        instance.restore(instance.snapshot())
    reader: TypeAdapter[Any] = TypeAdapter(signature.output)
    return [reader.validate_json(text, by_name=True) for text in written + instance.finish()]
