"""The parts of the page for zones and lines."""
