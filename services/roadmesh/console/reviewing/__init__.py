"""A sighting's corrections, and the candidates for its vehicle."""
