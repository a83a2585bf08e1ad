"""The registry of cameras, as a service."""
