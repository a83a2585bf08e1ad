"""Connects stages: topics, the log, joins, batching, checkpoints and dead letters."""
