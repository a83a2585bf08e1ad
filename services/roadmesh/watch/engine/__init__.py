"""Runs queries over one stream's frames, doing work only where something changed."""
