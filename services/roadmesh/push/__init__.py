"""Sends a local camera, files or a watched folder to a mesh."""
