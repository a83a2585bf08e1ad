"""Searches, counts and investigations over a store."""
