"""Events at the zones and lines of a camera's picture."""
