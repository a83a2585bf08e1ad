"""Runs subscribed pipelines on live and pushed streams: the `worker` service."""
