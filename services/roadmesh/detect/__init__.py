"""Finds vehicles, bicycles and people in frames."""
