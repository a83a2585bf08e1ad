"""Trajectory, count and congestion over a store."""
