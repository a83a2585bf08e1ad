"""What a process writes to standard error."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from roadmesh.config.section import Section

_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Logs(Section):
    format: Annotated[Literal["text", "json"], _AnyCase] = "text"
    level: Annotated[Literal["debug", "info", "warning", "error"], _AnyCase] = "info"
