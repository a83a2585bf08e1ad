"""Standing queries, watchlists, road events and their alerts."""
