"""Plays the kept video around a sighting or an alert, and exports it."""
