"""Benchmarks: `python -m loadtest NAME`."""
