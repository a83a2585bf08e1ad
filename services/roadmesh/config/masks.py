"""A camera's `masks`."""

Masks = tuple[tuple[tuple[float, float], ...], ...]
