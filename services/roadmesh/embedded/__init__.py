"""Wires the services together in one process, on the SQLite log and store."""
