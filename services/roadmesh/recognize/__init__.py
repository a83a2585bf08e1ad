"""Turns tracks into sightings: plate, colour, type, direction and best crop."""
