"""Corrections and verdicts: taking them from people, and giving them out as a training set."""
