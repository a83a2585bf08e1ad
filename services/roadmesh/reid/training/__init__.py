"""Trains the appearance model's head from verdicts, and decides whether it is better."""
