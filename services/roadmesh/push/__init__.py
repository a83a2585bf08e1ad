"""Sends video to a mesh: recordings, a watched folder or a local camera."""

from roadmesh.push.recordings import content_of, send_recordings

__all__ = ["content_of", "send_recordings"]
