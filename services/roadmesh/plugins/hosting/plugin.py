"""An installed plug-in, as its own process described it."""

import json
import sys
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from roadmesh.config.plugins import Plugins
from roadmesh.domain.errors import InputError
from roadmesh.plugins.hosting.errors import ChildError, ParameterError
from roadmesh.plugins.hosting.process import Child
from roadmesh.runtime.topics import Topic

if TYPE_CHECKING:
    from roadmesh.plugins.hosting.adapter import PluginStage


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    owner: str
    summary: str
    package: str
    inputs: Mapping[str, str]
    """Each argument's kind: a built-in one such as `detections`, or the name of a plug-in's type."""
    needs_picture: bool
    output: str
    schema: Mapping[str, Any]
    """The JSON Schema of its parameters."""
    target: str
    """`module:Class`."""
    code: str
    """A hash of the file that defines it."""
    limits: Plugins

    def checked(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """As JSON values, with the defaults filled in. Raises ParameterError."""
        given = json.dumps(dict(parameters), default=str)
        try:
            answer = json.loads(_check(self.target, self.code, given, self.limits))
        except ChildError as error:
            raise InputError(f"the plug-in {self.name} could not check its parameters: {error}") from None
        if "faults" in answer:
            raise ParameterError([(key, cause) for key, cause in answer["faults"]])
        return dict(answer["checked"])

    def stage(
        self,
        parameters: Mapping[str, Any],
        inputs: Mapping[str, Topic[Any]] | None = None,
        output: Topic[Any] | None = None,
        name: str | None = None,
    ) -> "PluginStage":
        """Topics are the built-in ones of their kinds, unless they are given."""
        from roadmesh.plugins.hosting.adapter import PluginStage

        return PluginStage(self, parameters, inputs or {}, output, name or self.name)


def load(child: Child, target: str, limits: Plugins) -> dict[str, Any]:
    """Imports the plug-in there, from wherever this process would, and gives its description."""
    return dict(child.call("load", limits.start_timeout_s, target=target, path=list(map(str, sys.path))))


@lru_cache(maxsize=1024)
def _check(target: str, code: str, parameters: str, limits: Plugins) -> str:
    """`code` is here for the cache's key. The answer is text, so that no caller can change it for others."""
    with closing(Child()) as child:
        load(child, target, limits)
        return json.dumps(child.call("check", limits.timeout_s, parameters=json.loads(parameters)))
