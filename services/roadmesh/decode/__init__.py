"""Turns segments into sampled frames, and marks those in which nothing moved."""

from roadmesh.decode.choice import decode_stage

__all__ = ["decode_stage"]
