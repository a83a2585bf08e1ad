"""Finds plug-ins and runs them. This is roadmesh's side, and is not public."""

from roadmesh.plugins.hosting.adapter import PluginStage
from roadmesh.plugins.hosting.discovery import BrokenError, find, names, survey
from roadmesh.plugins.hosting.errors import ParameterError, PluginError
from roadmesh.plugins.hosting.plugin import Plugin
from roadmesh.plugins.hosting.records import values_topic

__all__ = [
    "BrokenError",
    "ParameterError",
    "Plugin",
    "PluginError",
    "PluginStage",
    "find",
    "names",
    "survey",
    "values_topic",
]
