"""Watchlists: reading them from CSV, serving them, and matching plates against them."""
