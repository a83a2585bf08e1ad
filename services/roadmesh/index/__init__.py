"""Writes sightings to the store, idempotently."""
