"""Watchlists on shelves: for each, a head that is swapped, and pages of entries that never change."""
