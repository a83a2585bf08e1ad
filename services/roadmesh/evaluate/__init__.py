"""Scores a grid of pipelines and settings on labelled data."""
