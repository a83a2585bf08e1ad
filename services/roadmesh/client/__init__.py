"""A typed client of a running mesh."""
