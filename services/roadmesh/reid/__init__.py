"""Finds a vehicle again by how it looks."""
