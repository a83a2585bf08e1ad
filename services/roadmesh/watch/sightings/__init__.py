"""Runs queries over the sightings of all cameras."""
