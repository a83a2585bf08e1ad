"""The parts of the pages of alerts, standing queries, watchlists and webhooks."""
