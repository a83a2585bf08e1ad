"""A simulated town, drawn to video and run through the real pipeline."""
