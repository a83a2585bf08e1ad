"""Published pipelines and their subscriptions, as stored."""
