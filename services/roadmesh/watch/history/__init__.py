"""Tries a query on what is stored or live, with no alerts."""
