"""Joins detections into tracks, in seconds rather than frame counts."""
