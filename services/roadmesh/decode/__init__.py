"""Turns segments into sampled frames, and marks those in which nothing moved."""
