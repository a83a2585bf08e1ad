"""Cameras that are read as they film."""
