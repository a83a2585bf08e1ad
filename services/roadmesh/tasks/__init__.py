"""Batch tasks: a pipeline over uploaded, kept or local video."""
