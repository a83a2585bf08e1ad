"""The queries that are switched on, and the stage that runs them."""
