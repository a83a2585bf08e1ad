"""Pipelines: their graphs, their editor and their subscriptions."""
